"""Export, then import into a new project, gives the same pixels."""

import numpy as np
import pytest
from affine import Affine
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from rasterio.features import rasterize
from shapely.affinity import rotate
from shapely.geometry import box, shape

from tests.support.api import drawing
from tests.support.imagery import TILE, add_pair, raster
from tilewise.raster.outlines import outline_coordinates, trace

CLASSES = ["aircraft", "ship"]
SIDE, CORNER = 100, 58
"""The patch of objects lies across the corner of four tiles, three of them cut by the scene's edge."""
PATCH = 12


def turned(easting):
    """By 30°, about the patch."""
    return Affine.translation(easting, 0) @ Affine.rotation(30) @ Affine(0.5, 0, -32, 0, -0.5, 32)


PLACEMENTS = {
    "rotated.tif": {"crs": "EPSG:32631", "transform": turned(500_000)},
    "antimeridian.tif": {"crs": "EPSG:32660", "transform": turned(833_978.6)},
    "=in pixels: 100%.tif": {},
}
EXPORTS = {
    "geojson": [("geojson", {"layer": "objects"}), ("geojson", {"layer": "tiles"})],
    **{form: [(form, {})] for form in ("geopackage", "masks", "tile-masks", "coco", "yolo")},
}


def island_in_a_hole():
    patch = np.ones((PATCH, PATCH), np.uint8)
    patch[2:-2, 2:-2], patch[5:7, 5:7], patch[3, 3] = 0, 1, 2
    return patch


@st.composite
def patches(draw):
    """Noise of any density is full of holes, islands, single pixels and corners that touch."""
    chance = np.random.default_rng(draw(st.integers(1, 2**32)))
    return chance.choice(3, (PATCH, PATCH), p=chance.dirichlet([2, 2, 2])).astype(np.uint8)


@pytest.fixture(scope="module")
def new_project(here, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    files = {
        name: raster(folder, size=SIDE, seed=n, **own) for n, (name, own) in enumerate(PLACEMENTS.items())
    }

    def make():
        project = here.admin.new_project("objects", tile_size=64, total=0, classes=CLASSES)
        for name, path in files.items():
            project.add_scene(path, name=name)
        return project

    return make


def carry(here, source, target, exports):
    made = [
        here.download(source, source.post("/exports", {"format": form, **more})) for form, more in exports
    ]
    job = here.done(target, target.import_labels(*(path for _, path in made)))
    assert job["state"] == "succeeded", job["error"]
    assert not job["result"]["problems"]


def pixels_of(project, scene):
    shown = project.get(f"/scenes/{scene['id']}/map")
    assert shown["tiles"]["state"] == ["labelled"] * 4
    outlines = [
        (shape({"type": "MultiPolygon", "coordinates": one["outline"]}), CLASSES.index(one["class_name"]) + 1)
        for one in shown["objects"]
    ]
    return rasterize(outlines, (SIDE, SIDE), dtype="uint8")


@settings(max_examples=3, phases=[Phase.explicit, Phase.generate])
@given(patch=patches(), turn=st.floats(0, 360))
@example(patch=island_in_a_hole(), turn=17)
def test_every_format_brings_back_the_same_pixels(here, new_project, patch, turn):
    source, expected = new_project(), np.pad(patch, (CORNER, SIDE - CORNER - PATCH))
    slanted = rotate(box(50.3, 20.1, 75.7, 27.2), turn)  # as drawn by hand, across an edge
    rasterize([slanted], out=expected)
    outlines = [(name, trace(CORNER, CORNER, patch == n)) for n, name in enumerate(CLASSES, start=1)]
    for tile in source.every("/tiles"):
        edits = [
            drawing(0, 0, 1, 1, class_name=name, outline=outline_coordinates(outline))
            for name, outline in [*outlines, ("aircraft", slanted)]
            if outline and tile["x"] == tile["y"] == 0
        ]
        source.label(tile, "outlined", edits=edits)

    for name, exports in EXPORTS.items():
        target = new_project()
        carry(here, source, target, exports)
        for scene in target.every("/scenes"):
            np.testing.assert_array_equal(pixels_of(target, scene), expected, f"{name} of {scene['name']}")


@pytest.mark.parametrize("form", ["geojson", "geopackage", "csv", "masks", "tile-masks"])
def test_answers_of_change_come_back_and_other_tiles_stay_unlabelled(here, tmp_path, form):
    source, target = (here.admin.new_project(tile_size=TILE, total=0) for _ in range(2))
    for project in (source, target):
        add_pair(project, tmp_path, "-town", size=72, profile=PLACEMENTS["antimeridian.tif"])
    answers = np.random.default_rng(0).choice(["changed", "unchanged", None], 25).tolist()
    for tile, answer in zip(source.every("/tiles"), answers, strict=True):
        if answer:
            source.label(tile, answer)
    carry(here, source, target, [(form, {})])

    (scene,) = target.every("/scenes")
    assert target.get(f"/scenes/{scene['id']}/map")["tiles"]["answer"] == answers


def ship_and_aircraft(project):
    """In the first tile of the first scene; the second is empty, and no other is labelled."""
    first, second, *_ = project.every("/tiles")
    project.label(first, "outlined", edits=[drawing(5, 5, 9, 9), drawing(20, 20, 30, 30, class_name="ship")])
    project.label(second, "outlined")
    return project


def said_of(project):
    objects = project.get("/labels.geojson")["features"]
    tiles = project.get("/labels.geojson", layer="tiles")["features"]
    return sorted(one["properties"]["class"] for one in objects), [t["properties"]["classes"] for t in tiles]


@pytest.mark.parametrize("form", EXPORTS)
def test_an_export_of_one_class_says_nothing_of_the_others(here, new_project, form):
    exports = [(name, more | {"classes": ["ship"]}) for name, more in EXPORTS[form]]
    carry(here, ship_and_aircraft(new_project()), target := new_project(), exports)
    assert said_of(target) == (["ship"], [["ship"]] * 2)


def test_exported_objects_label_only_the_tiles_that_come_with_them_under_any_name(
    here, new_project, tmp_path
):
    source, target = ship_and_aircraft(new_project()), new_project()
    objects, tiles = (here.export(source, "geojson", layer=layer)[1] for layer in ("objects", "tiles"))
    target.import_labels(objects)
    assert said_of(target) == (CLASSES, [])
    target.import_labels(objects, tiles.rename(tmp_path / "confirmed.geojson"))
    assert said_of(target) == (CLASSES, [CLASSES] * 2)
