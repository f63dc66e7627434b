"""The model's help with outlines: proposals, and click or box."""

from uuid import uuid4

import numpy as np
import pytest
from shapely import Point, box
from shapely.geometry import shape

from tests.raster.samples import speckle
from tests.support.api import drawing
from tests.support.imagery import raster
from tests.support.waiting import eventually

SQUARES = [box(x, y, x + 20, y + 20) for y in (20, 84, 148) for x in (20, 84, 148)]


def with_squares(seed):
    pixels = speckle(3, 192, 192, high=60, seed=seed)
    for left, top, right, bottom in (map(int, square.bounds) for square in SQUARES):
        pixels[:, top:bottom, left:right] = np.uint8(230)
    return pixels


def iou(coordinates, truth):
    outline = shape({"type": "MultiPolygon", "coordinates": coordinates})
    return (outline & truth).area / (outline | truth).area


def square_in(tile):
    return next(square for square in SQUARES if square.contains(Point(tile["x"] + 30, tile["y"] + 30)))


@pytest.fixture
def project(admin, tmp_path):
    project = admin.new_project("objects", tile_size=64, batch=3)
    project.add_scene(raster(tmp_path, pixels=with_squares(0)))
    project.settled()
    return project


def test_a_trained_model_proposes_outlines_for_pool_tiles_alone(project, tmp_path):
    project.add_scene(raster(tmp_path, pixels=with_squares(1)), role="evaluation")
    for lease in project.lease(3):
        assert lease["proposals"] == []
        project.label(lease["tile"], "outlined", edits=[drawing(*square_in(lease["tile"]).bounds)])
    project.settled()

    first, second = project.lease(2)
    (proposal,) = first["proposals"]
    assert iou(proposal["outline"], square_in(first["tile"])) > 0.7
    held_out = project.every("/tiles", role="evaluation")[0]
    assert project.get(f"/tiles/{held_out['id']}")["proposals"] == []

    # What is drawn from next door meanwhile is no longer proposed.
    accepted = proposal | {"object_id": str(uuid4()), "origin": "proposal"}
    edits = [accepted, drawing(*square_in(second["tile"]).bounds)]
    project.label(first["tile"], "outlined", edits=edits, proposals=1)
    assert (len(second["proposals"]), project.lease()[0]["proposals"]) == (1, [])
    assert project.get("/status")["proposals"] == {"shown": 1, "unchanged": 1, "fixed": 0}


def test_a_click_or_a_box_gives_an_outline_and_stores_nothing(project):
    tile = project.every("/tiles")[4]
    path = f"/scenes/{tile['scene_id']}/outline"
    project.post("/outliner/warm")
    eventually(lambda: project.raw("POST", path, {"point": [30, 30]}).is_success, explain=project.explain)

    for prompt in ({"point": [93, 95]}, {"box": [82, 81, 106, 107]}):
        assert iou(project.post(path, prompt)["outline"], square_in(tile)) > 0.7
    assert project.post(path, {"point": [-5, 1e30]}) == {"outline": None}
    assert "a point or a box" in project.refusal(422, "POST", path, {})
    assert project.every("/labels") == []
