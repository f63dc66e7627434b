"""Areas of interest and exclusions."""

import json
from collections import Counter

import pytest

from tests.raster.samples import utm
from tests.support.imagery import TILE, add_pair, true_answer


def rectangle(left, top, right, bottom):
    return [[[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]]]


def draw(project, scene, name, *corners, **more):
    return project.post(
        "/areas", {"name": name, "scene_id": scene["id"], "outline": rectangle(*corners), **more}
    )


def roles(project, scene):
    return Counter(tile["role"] for tile in project.every("/tiles", scene_id=scene["id"]))


@pytest.fixture
def project(admin):
    return admin.new_project(tile_size=TILE, batch=8)


@pytest.fixture
def town(project, tmp_path):
    scene = add_pair(project, tmp_path, profile=utm(metres=1))
    project.settled()
    return scene


def test_only_tiles_in_an_area_and_clear_of_exclusions_are_offered(project, town):
    project.lease(8)
    draw(project, town, "Harbour", 32, 0, 96, 32)
    draw(project, town, "Water", 32, 16, 72, 32, kind="exclusion")
    project.settled()

    offered = {(tile["x"], tile["y"]) for tile in project.leased_tiles(8)}
    assert offered == {(32, 0), (48, 0), (64, 0), (80, 0), (64, 16), (80, 16)}
    assert project.get("/status")["tiles"]["outside"] == 58


def test_an_area_holds_for_its_ground_on_scenes_that_come_later(project, town, tmp_path):
    draw(project, town, "Harbour", 96, 0, 128, 32)
    shifted = add_pair(project, tmp_path, "shifted", seed=1, profile=utm(x=112, metres=1))
    elsewhere = add_pair(project, tmp_path, "elsewhere", seed=2, profile=utm(x=9000, metres=1))
    unplaced = add_pair(project, tmp_path, "unplaced", seed=3)
    project.settled()

    assert [roles(project, scene)["pool"] for scene in (town, shifted, elsewhere, unplaced)] == [4, 2, 0, 64]


def test_only_the_first_and_the_last_area_of_interest_reach_distant_scenes(project, town, tmp_path):
    distant = add_pair(project, tmp_path, "distant", seed=1, profile=utm(x=9000, metres=1))
    project.settled()

    def pools():
        return [roles(project, scene)["pool"] for scene in (town, distant)]

    first = draw(project, town, "Harbour", 0, 0, 32, 32)
    assert pools() == [4, 0]
    last = draw(project, distant, "Depot", 0, 0, 32, 16)
    assert pools() == [4, 2]
    for area, expected in [(first, [0, 2]), (last, [64, 64])]:
        project.call("DELETE", f"/areas/{area['id']}")
        assert pools() == expected


def test_an_area_on_a_scene_with_no_georeferencing_holds_for_it_alone(project, town, tmp_path):
    unplaced = add_pair(project, tmp_path, "unplaced", seed=1)
    project.settled()
    draw(project, unplaced, "Corner", 0, 0, 20, 20)

    assert [roles(project, scene)["pool"] for scene in (town, unplaced)] == [64, 4]


def test_tiles_outside_are_not_scanned_until_the_area_goes_and_keep_their_labels(project, town):
    for tile in project.every("/tiles")[:8]:
        project.label(tile, true_answer(tile))
    area = draw(project, town, "North", 0, 0, 128, 32)
    project.settled()
    scanned = [
        value is not None for value in project.get(f"/scenes/{town['id']}/map")["tiles"]["uncertainty"]
    ]
    assert (all(scanned[:16]), any(scanned[16:])) == (True, False)

    project.call("DELETE", f"/areas/{area['id']}")
    project.settled()
    assert None not in project.get(f"/scenes/{town['id']}/map")["tiles"]["uncertainty"]
    assert len(project.every("/tiles", role="pool", state="labelled")) == 8


def test_a_files_polygons_of_one_name_make_one_area_and_again_change_nothing(project, town, tmp_path):
    features = [
        {
            "type": "Feature",
            "properties": {"NAME": name},
            "geometry": {"type": "MultiPolygon", "coordinates": rectangle(500_000 + x, -16, 500_016 + x, 0)},
        }
        for name, x in [("Quays", 0), ("Quays", 32), ("Depot", 64)]
    ]
    (tmp_path / "sites.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    request = {"uploads": [project.upload(tmp_path / "sites.geojson")]}

    assert "CRS" in project.refusal(422, "POST", "/areas/imports", request)
    for _ in range(2):
        project.post("/areas/imports", request | {"crs": "EPSG:32631"})
    assert [area["name"] for area in project.every("/areas")] == ["Quays", "Depot"]
    assert roles(project, town)["pool"] == 3


def test_a_name_is_not_taken_twice_and_pixels_are_not_taken_for_degrees(project, town):
    draw(project, town, "Harbour", 0, 0, 32, 32)
    other = {"name": "Harbour", "outline": rectangle(0, 0, 20, 20)}

    assert "Another area is named Harbour" in project.refusal(409, "POST", "/areas", other)
    assert "name their scene" in project.refusal(
        422, "POST", "/areas", other | {"outline": rectangle(0, 0, 99, 99)}
    )
