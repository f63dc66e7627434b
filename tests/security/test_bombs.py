"""What would take gigabytes or hours is refused with its cause, by processes that are given neither."""

import json
import sqlite3
from contextlib import closing
from zipfile import ZIP_BZIP2

import pytest

from tests.security import bombs
from tests.security.sending import Sender, zipped
from tests.support.api import drawing, label_for

MILLION = [[n % 7, n % 5] for n in range(35)] * 28_572

RASTERS = {
    "PNG": (lambda: bombs.png(200_000), "the limits are"),
    "interlaced PNG": (lambda: bombs.png(90_000, interlaced=True), "damaged"),
    "PNG's notes": (lambda: bombs.png(64, notes=300), "compressed text"),
    "TIFF": (lambda: bombs.tiff(2**31 - 1), "the limits are"),
    "TIFF's strip": (lambda: bombs.tiff(90_000, bits=16), "too large to decode"),
    "JPEG 2000": (lambda: bombs.jpeg_2000(200_000, tile=200_000), "the limits are"),
    "JPEG 2000's tiles": (lambda: bombs.jpeg_2000(90_000, tile=45_000), "too large to decode"),
    "JPEG 2000's one tile": (lambda: bombs.jpeg_2000(90_000, tile=90_000), "damaged"),
    "progressive JPEG": (lambda: bombs.progressive_jpeg(60_000), "damaged"),
}
SIDECARS = {
    "entities": ("a.png.aux.xml", bombs.entities, "declares a document type"),
    "nesting": ("a.png.aux.xml", lambda: "<a>" * 10**5, "cannot be read"),
    "empty lines": ("a_rpc.txt", lambda: "\n" * 2**20, "RPCs lack"),
    "a long number": ("a.pgw", lambda: "1" * 2**20 + "x", "is not a number"),
}
LABELS = {
    "zip": (lambda: {"a.zip": bombs.swelling_zip("field.png", b"\0", mebibytes=1100)}, "unpacks to"),
    "zip that lies": (
        lambda: {"a.zip": bombs.swelling_zip("a.json", b" ", mebibytes=900, declared=9)},
        "is damaged",
    ),
    "zipped JSON": (lambda: {"a.zip": bombs.swelling_zip("a.json", b"[[],", mebibytes=500)}, "unpacks to"),
    "deep JSON": (lambda: {"a.json": "[" * 10**6}, "nested too deeply"),
}


@pytest.mark.parametrize(("make", "cause"), RASTERS.values(), ids=RASTERS)
def test_a_raster_bomb_is_refused(send, make, cause):
    assert cause in send.scene({"bomb": make()})


@pytest.mark.parametrize("bomb", ["PNG", "PNG's notes", "TIFF's strip"])
def test_a_raster_bomb_is_refused_as_a_mask_too(send, bomb):
    make, cause = RASTERS[bomb]
    assert cause in send.labels({"field.png": make()})


@pytest.mark.parametrize(("name", "make", "cause"), SIDECARS.values(), ids=SIDECARS)
def test_a_sidecar_bomb_is_refused(send, name, make, cause):
    assert cause in send.scene({"a.png": bombs.png(64), name: make()})


@pytest.mark.parametrize(("make", "cause"), LABELS.values(), ids=LABELS)
def test_a_bomb_is_refused_as_labels_and_as_areas(send, make, cause):
    files = make()
    assert cause in send.labels(files)
    assert cause in send.areas(files)


@pytest.mark.parametrize("make", [bombs.aliases, lambda: "[" * 10**5], ids=["aliases", "nesting"])
def test_a_yaml_bomb_is_refused(send, make):
    assert "not YAML with a list" in send.labels({"data.yaml": make(), "field.txt": "0 .5 .5 .1 .1"})


def test_a_geopackages_schema_cannot_stall_its_check(send, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as db:
        db.execute(f"PRAGMA application_id = {int.from_bytes(b'GPKG')}")
        db.execute(f"CREATE TABLE a (b /* {'virtual table ' * 10**4} */)")
    assert "a.gpkg" in send.areas({"a.gpkg": (tmp_path / "a.gpkg").read_bytes()})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (
            lambda: bombs.swelling_zip("model.safetensors", b"\0", mebibytes=1000, others=["model.json"]),
            "unpacks",
        ),
        (
            lambda: bombs.swelling_zip(
                "model.json", b" ", mebibytes=900, declared=9, others=["model.safetensors"]
            ),
            "not a zip that can be read",
        ),
        (lambda: zipped({"model.json": "{}", "model.safetensors": ""}, ZIP_BZIP2), "unusual method"),
    ],
    ids=["zip", "zip that lies", "unbounded method"],
)
def test_a_model_bomb_is_refused(send, make, cause):
    assert cause in send.model({"model.zip": make()})


@pytest.mark.parametrize(
    ("side", "counts", "cause"),
    [(50_000, [0, 50_000**2], "its scene is 128 × 128"), (128, [0, 2**40], "do not add up")],
    ids=["a vast image", "a vast run"],
)
def test_run_lengths_are_counted_before_they_are_drawn(send, side, counts, cause):
    coco = {
        "images": [{"id": 1, "file_name": "field.tif", "width": side, "height": side}],
        "categories": [{"id": 1, "name": "aircraft"}],
        "annotations": [
            {"id": 1, "image_id": 1, "category_id": 1, "segmentation": {"size": [side] * 2, "counts": counts}}
        ],
    }
    assert cause in send.labels({"coco.json": json.dumps(coco)})


def test_a_million_vertices_are_refused_in_a_label(send):
    tile = send.project.get("/tiles")["items"][0]
    label = label_for(tile, "outlined", edits=[drawing(0, 0, 1, 1) | {"outline": [[MILLION]]}])
    assert "the limit is 20,000" in send.post("/labels", label)


def test_a_million_vertices_are_refused_in_an_area_of_many_rings(send):
    rings = [[[[0, 0], [1, 0], [0, 1]]]] * 333_334
    assert "the limit is 20,000" in send.post("/areas", {"name": "a", "outline": rings})


def test_a_million_vertices_are_refused_in_a_file(send):
    geojson = json.dumps({"type": "Polygon", "coordinates": [MILLION]})
    assert "100,000 points" in send.areas({"a.geojson": geojson})


def test_two_outlines_with_millions_of_crossings_are_both_stored(send):
    teeth = [[1 + n / 200, 60 if n % 2 else 2] for n in range(10_001)]
    comb = [[1, 1], *teeth, [51, 1]]
    for ring, tile in zip(
        [comb, [point[::-1] for point in comb]], send.project.every("/tiles"), strict=False
    ):
        label = label_for(tile, "outlined", edits=[drawing(0, 0, 1, 1) | {"outline": [[ring]]}])
        assert '"outcome":"added"' in send.post("/labels", label)


def test_a_body_of_a_million_faults_is_refused_for_its_first(send):
    stranger = Sender(send.site, send.site.admin.anonymous())
    assert "fields" in stranger.post("/session", {f"{n:x}": 0 for n in range(800_000)})
    assert "outline.0" in send.post("/areas", {"name": "a", "outline": [0] * 4 * 10**6})
    assert "joined.0" in send.post("/plan", {"files": [], "corrections": {"joined": [0] * 4 * 10**6}})
    assert "scenes.0" in send.post("/estimate", {"scenes": [[{"parts": [0] * 1000}]] * 3900})


@pytest.mark.parametrize("body", ["[" * 10**6, "1" * 10**6], ids=["deep", "a long number"])
def test_a_body_that_json_cannot_hold_is_refused(send, body):
    assert "error parsing the body" in Sender(send.site, send.site.admin.anonymous()).post("/session", body)
