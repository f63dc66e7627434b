"""Labels out."""

import pytest
from shapely.geometry import shape

from tests.exports.in_process import unpacked
from tests.exports.models import disc_finder, discs
from tests.exports.reading import features, sheet
from tests.raster.samples import utm
from tests.support.api import drawing
from tests.support.imagery import TILE, add_pair, raster


@pytest.fixture
def held_out(admin, tmp_path):
    """Labels on evaluation ground train nothing, which keeps these tests quick."""
    project = admin.new_project("objects", tile_size=64, total=0)
    project.add_scene(raster(tmp_path, "field.tif", **utm(metres=1)), role="evaluation")
    return project


def test_objects_export_in_longitude_and_latitude_with_who_drew_them(held_out):
    held_out.settled()
    held_out.label(held_out.every("/tiles")[0], "outlined", edits=[drawing(0, 0, 20, 10)])
    (feature,) = held_out.get("/labels.geojson")["features"]

    outline = shape(feature["geometry"])
    assert outline.bounds == pytest.approx((3, -0.0000905, 3.0001797, 0), abs=2e-6)
    assert outline.geoms[0].exterior.is_ccw
    assert {"class": "aircraft", "scene": "field.tif", "labelled_by": "admin"}.items() <= feature[
        "properties"
    ].items()


def test_change_exports_its_tiles_and_says_when_they_are_in_pixels(admin, tmp_path):
    project = admin.new_project(tile_size=TILE, total=0)
    add_pair(project, tmp_path, "town", size=32, role="evaluation")
    project.finished(project.import_labels(tmp_path / "town.png")["id"])
    exported = project.get("/labels.geojson")

    assert "pixels" in exported["coordinate_space"]
    answers = {shape(one["geometry"]).bounds[:2]: one["properties"]["answer"] for one in exported["features"]}
    assert answers == {(0, 0): "changed", (16, 0): "unchanged", (0, 16): "changed", (16, 16): "unchanged"}


def test_workers_import_a_model_and_make_files_that_a_reviewer_downloads(admin, people, tmp_path):
    project = admin.new_project("objects", tile_size=64, total=0)
    project.add_scene(raster(tmp_path, pixels=discs((30, 30), (96, 96)), **utm()), role="evaluation")
    project.settled()
    project.label(project.every("/tiles")[0], "outlined", edits=[drawing(22, 22, 39, 39)])
    adoption = project.finished(
        project.post("/models", {"upload": project.upload(disc_finder(tmp_path))})["id"]
    )
    reviewer = project.member(people[0], "reviewer")

    def made(path, body):
        job = reviewer.finished(reviewer.post(path, body)["id"])
        file = tmp_path / job["result"]["file"]
        file.write_bytes(reviewer.raw("GET", f"/jobs/{job['id']}/file").content)
        return unpacked(file)

    assert adoption["result"]["summary"] == "Model 1 is live: F1 1.000."
    assert len(features(made("/exports", {"format": "geopackage"}), "objects")) == 1
    (row,) = sheet(made("/predictions", {}) / "table.csv")
    assert (row["count"], row["count_by_people"]) == ("2", "1")
