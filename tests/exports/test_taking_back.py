"""Importing the same files as incomplete takes back what they alone had labelled."""

import pytest
from shapely.geometry import box

from tests.exchange.label_files import collection, saved
from tests.support.imagery import add_pair, raster

NONE, ALL = ["unlabelled"] * 4, ["labelled"] * 4


@pytest.fixture
def project(here, tmp_path):
    made = here.admin.new_project("objects", tile_size=64, total=0, classes=["aircraft", "ship"])
    made.add_scene(raster(tmp_path, "field.tif"))
    return made


@pytest.fixture
def bring(here, project, tmp_path):
    def run(*corners, name="aircraft", **settings):
        listed = [(box(x, y, x + 9, y + 9), {"class": name}) for x, y in corners]
        path = saved(tmp_path, "field.geojson", collection(*listed))
        return here.done(project, project.import_labels(path, crs="pixels", **settings))["result"]

    return run


def states(project):
    return [tile["state"] for tile in project.every("/tiles")]


def exported(project):
    return [one["properties"]["classes"] for one in project.get("/labels.geojson", layer="tiles")["features"]]


def test_tiles_return_to_unlabelled_and_keep_their_objects_and_analysts_labels(project, bring):
    bring((5, 5))
    project.label(project.every("/tiles")[3], "outlined")
    assert bring((5, 5), complete=None, dry_run=True)["taken_back"] == 0
    assert bring((5, 5), complete=False)["taken_back"] == 3

    assert (states(project), len(exported(project))) == (["unlabelled"] * 3 + ["labelled"], 1)
    assert len(project.get("/labels.geojson")["features"]) == 1
    assert bring((5, 5), complete=False)["taken_back"] == 0
    assert project.label(project.every("/tiles")[1], "outlined")["spent"]
    assert (bring((5, 5))["labels"], states(project)) == (2, ALL)


def test_other_incomplete_files_take_nothing_back(project, bring):
    bring((5, 5))
    bring((70, 5), complete=False)
    assert states(project) == ALL
    bring((5, 5), complete=False)
    assert states(project) == NONE


def test_another_files_classes_stay(project, bring):
    bring((5, 5))
    bring((70, 70), name="ship")
    bring((5, 5), complete=False)
    assert exported(project) == [["ship"]] * 4


def test_earlier_files_stand_again_except_where_their_objects_were_removed(project, bring):
    bring((5, 5), (70, 70))
    bring((5, 5))
    bring((5, 5), complete=False)
    assert states(project) == ["labelled"] * 3 + ["unlabelled"]


def test_polygons_that_turn_out_to_be_boxes_need_their_label_again(project, bring):
    bring((5, 5))
    bring((5, 5), as_boxes=True)
    assert states(project) == ["unlabelled"] + ["labelled"] * 3


def test_for_change_only_the_changed_tiles_stay(here, tmp_path):
    project = here.admin.new_project(tile_size=64, total=0)
    add_pair(project, tmp_path, "town")
    for complete in (True, False):
        project.import_labels(tmp_path / "town.png", complete=complete)
    assert states(project) == ["labelled", "unlabelled"] * 2
