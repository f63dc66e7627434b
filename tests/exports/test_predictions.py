"""Whole scenes through a real model, and what the table may and may not say."""

import numpy as np
import pytest
import rasterio
from affine import Affine
from shapely import box

from tests.exchange.label_files import collection, saved
from tests.exports.models import disc_finder, discs, import_model
from tests.exports.reading import band, features, sheet
from tests.raster.samples import utm
from tests.support.api import drawing
from tests.support.imagery import TILE, add_pair, raster, true_answer
from tilewise.jobs import attempts

MAY, JUNE = "2024-05-01T10:00:00Z", "2024-06-01T10:00:00Z"
ONE_IN_EACH_TILE = [(30, 30), (96, 30), (30, 96), (96, 96)]


@pytest.fixture
def project(here, tmp_path):
    made = here.admin.new_project("objects", tile_size=64, total=0)
    assert import_model(here, made, disc_finder(tmp_path))["state"] == "succeeded"
    return made


def add_area(project, name, scene, *box, kind="interest"):
    project.post(
        "/areas", {"name": name, "kind": kind, "scene_id": scene["id"], "outline": drawing(*box)["outline"]}
    )


def figures(folder, *columns):
    return [tuple(row[name] for name in columns) for row in sheet(folder / "table.csv")]


def test_answers_override_the_model_and_cloud_is_not_zero(here, project, tmp_path):
    project.add_scene(raster(tmp_path, "field.tif", pixels=discs(*ONE_IN_EACH_TILE)))
    redrawn, denied, cloudy, unsure = project.every("/tiles")
    project.label(redrawn, "outlined", edits=[drawing(21, 21, 40, 40)])
    project.label(denied, "outlined")
    project.label(cloudy, "skipped")
    project.label(unsure, "skipped", skip_reason="unsure")
    result, folder = here.predict(project)
    drawn, found = features(folder / "predictions.geojson")

    assert (drawn["source"], drawn["labelled_by"], drawn["geometry"].bounds) == (
        "analyst",
        "=admin",
        (21, 21, 40, 40),
    )
    assert np.isnan(drawn["score"])
    assert found["source"] == "model"
    assert 0.8 < found["score"] <= 1
    assert found["geometry"].centroid.coords[0] == pytest.approx((96.5, 96.5), abs=1)
    assert figures(folder, "count", "count_by_people", "observed_share") == [("2", "1", "0.75")]
    assert "Scenes in pixels" in result["summary"]
    with rasterio.open(folder / "probabilities/field.tif") as probabilities:
        values = probabilities.read(1, masked=True) * probabilities.scales[0]
    assert values.mask.sum() == values.mask[64:, :64].sum() == 64**2
    assert values[96, 96] > 0.8 > 0.1 > values[120, 70]


def test_the_table_counts_ground_once_for_each_area_and_date(here, project, tmp_path):
    # Two scenes of May overlap by 64 m, with one disc in both and one that the first's edge cuts.
    pixels = discs((30, 30), (96, 30), (124, 96), (160, 30), (170, 96), width=192)
    west = project.add_scene(raster(tmp_path, pixels=pixels[..., :128], **utm(metres=1)), acquired_at=MAY)
    east = project.add_scene(
        raster(tmp_path, pixels=pixels[..., 64:], **utm(x=64, metres=1)), acquired_at=MAY
    )
    collared = discs((96, 30), seed=1)
    collared[..., :48] = 0
    project.add_scene(raster(tmp_path, pixels=collared, nodata=0, **utm(metres=1)), acquired_at=JUNE)
    add_area(project, "=gate", west, 0, 0, 48, 128)
    add_area(project, "apron", east, 0, 0, 128, 128)
    add_area(project, "pond", east, 96, 64, 128, 128, kind="exclusion")
    project.post("/areas", {"name": "far", "outline": drawing(10, 10, 11, 11)["outline"]})
    _, folder = here.predict(project)

    assert figures(folder, "area", "date", "count", "observed_share") == [
        ("'=gate", "2024-05-01", "1", "1.0"),
        ("'=gate", "2024-06-01", "", "0.0"),
        ("apron", "2024-05-01", "3", "1.0"),
        ("apron", "2024-06-01", "1", "0.5714"),
        ("far", "", "", "0.0"),
    ]
    assert float(sheet(folder / "table.csv")[2]["whole_area"]) == pytest.approx(128**2 - 32 * 64, rel=2e-3)
    path = f"/scenes/{east['id']}/predictions"
    here.done(project, project.post(path)["job"])
    assert len(project.get(path)["objects"]) == 3


def test_an_area_that_only_borders_a_scene_is_not_observed(here, project, tmp_path):
    def add(x):
        return project.add_scene(raster(tmp_path, seed=x, **utm(x=x, y=-6e6, metres=1)))

    add_area(project, "west", add(200_000), 0, 7, 128, 93)
    add_area(project, "east", east := add(200_128), 0, 0, 64, 128)
    _, folder = here.predict(project, scene_ids=[east["id"]])
    assert figures(folder, "area", "observed_share") == [("east", "1.0"), ("west", "0.0")]
    assert figures(folder, "count")[1] == ("",)


def test_a_rotated_scene_across_the_antimeridian_is_counted_and_measured(here, project, tmp_path):
    transform = Affine.translation(833_978, 0) @ Affine.rotation(30) @ Affine(1, 0, -64, 0, -1, 64)
    pixels = discs(*ONE_IN_EACH_TILE, (64, 64))
    project.add_scene(raster(tmp_path, pixels=pixels, crs="EPSG:32660", transform=transform))
    _, folder = here.predict(project)
    (row,) = sheet(folder / "table.csv")

    assert (row["count"], row["observed_share"]) == ("5", "1.0")
    assert float(row["observed_area"]) == pytest.approx(128**2, rel=3e-3)
    parts = [len(one["geometry"].geoms) for one in features(folder / "predictions.gpkg", "predictions")]
    assert sorted(parts) == [1, 1, 1, 1, 2]


def test_an_area_from_a_file_is_counted_on_both_sides_of_the_antimeridian(here, project, tmp_path):
    placement = {"crs": "EPSG:32660", "transform": Affine(1, 0, 833_914, 0, -1, 128)}
    project.add_scene(raster(tmp_path, pixels=discs(*ONE_IN_EACH_TILE), **placement))
    path = saved(tmp_path, "strip.geojson", collection((box(833_914, 0, 834_042, 128), {})))
    project.post("/areas/imports", {"uploads": [project.upload(path)], "crs": "EPSG:32660"})
    assert figures(here.predict(project)[1], "count", "observed_share") == [("4", "1.0")]


def test_predictions_import_as_objects_and_speak_only_for_the_ground_observed(here, project, tmp_path):
    target, path = (
        here.admin.new_project("objects", tile_size=64, total=0),
        raster(tmp_path, "field.tif", pixels=discs(*ONE_IN_EACH_TILE), **utm(metres=1)),
    )
    scene, _ = (one.add_scene(path) for one in (project, target))
    add_area(project, "west", scene, 0, 0, 80, 128)
    job = here.done(target, target.import_labels(here.predict(project)[1] / "predictions.gpkg"))
    assert job["result"]["objects"] == 2
    assert [tile["state"] for tile in target.every("/tiles")] == ["labelled", "unlabelled"] * 2


def test_change_merges_tiles_by_source_and_maps_them(here, tmp_path):
    project = here.admin.new_project(tile_size=TILE, total=0)
    add_pair(project, tmp_path, "town", profile=utm(metres=2), acquired_at=MAY)
    tiles = project.every("/tiles")
    for tile in tiles[:32]:
        project.label(tile, true_answer(tile))
    project.post("/trainings")
    here.model_worker.drain("model")
    project.label(tiles[56], "unchanged")
    project.label(tiles[63], "skipped", skip_reason="misaligned")
    _, folder = here.predict(project)

    expected = np.zeros((128, 128), np.uint8)
    expected[:, :64], expected[112:, 112:] = 1, 255
    expected[112:, :16] = 0
    np.testing.assert_array_equal(band(folder / "maps/town.tif"), expected)
    regions = features(folder / "predictions.gpkg", "predictions")
    assert [(one["source"], one["tiles"]) for one in regions] == [("analyst", 16), ("model", 15)]
    (row,) = sheet(folder / "table.csv")
    assert float(row["changed_area"]) == pytest.approx(31 * 32**2, rel=2e-3)
    assert float(row["changed_area_by_people"]) == pytest.approx(16 * 32**2, rel=2e-3)
    assert (row["after"], row["observed_share"], row["unit"]) == ("2024-05-01", "0.9844", "m²")


def test_a_running_prediction_gives_way_to_training_and_goes_on(here, project, tmp_path):
    project.add_scene(raster(tmp_path, pixels=discs(*ONE_IN_EACH_TILE)))
    first, second = (project.post("/predictions", {}) for _ in range(2))
    with here.service.transaction() as db:
        running = attempts.claim(db, queue="model")
    project.post("/trainings")
    here.model_worker.perform(running)
    (training,), (first, second) = project.jobs("train"), project.jobs("predict")

    assert first["started_at"] < training["finished_at"] < first["finished_at"]
    assert (first["attempt"], first["result"]["table"][0]["count"], second["state"]) == (1, 4, "queued")


def test_predicting_needs_a_model_and_a_scene(here, project):
    assert "no model" in here.admin.new_project().refusal(409, "POST", "/predictions", {})
    assert "no scenes" in project.refusal(409, "POST", "/predictions", {})
    assert "no ingested scene 999" in project.refusal(404, "POST", "/predictions", {"scene_ids": [999]})
