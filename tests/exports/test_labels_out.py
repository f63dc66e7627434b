"""Each export, read back by a program that knows nothing of Tilewise."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pyogrio
import pystac
import pytest
import rasterio
import shapely
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO
from pystac.extensions.label import LabelExtension
from pystac.validation import validate_dict
from rasterio.features import rasterize
from sqlalchemy import update

from tests.exports.reading import band, features, sheet
from tests.raster.samples import gcps, rpcs, speckle, utm
from tests.support.api import drawing
from tests.support.imagery import TILE, add_pair, raster
from tilewise.exports.stems import scene_stems
from tilewise.labelling.tables import SceneObject
from tilewise.raster.grid import pixels_to_lonlat, read_grid
from tilewise.raster.outlines import outline_coordinates

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")  # pycocotools' own

PIXELS = speckle(3, 128, 128, high=120)
SIXTEEN_BITS = speckle(4, 64, 64, high=2000, dtype="uint16")
FORMULA = "=cmd|' /C calc'!A0 ../../up.tif"
RING = shapely.MultiPolygon(
    [shapely.box(4, 4, 24, 24) - shapely.box(8, 8, 20, 20), shapely.box(30, 30, 31, 31)]
)


def truth():
    """Of field.tif: a ring with an island, a ship across an edge, an empty tile and a skipped one."""
    mask = np.zeros((128, 128), np.uint8)
    mask[4:24, 4:24], mask[30, 30], mask[40:50, 60:70], mask[64:, 64:] = 1, 1, 2, 255
    mask[8:20, 8:20] = 0
    return mask


@pytest.fixture(scope="module")
def project(here, tmp_path_factory):
    """A georeferenced pool scene, and a held-out one in pixels whose name is a formula and a path."""
    folder = tmp_path_factory.mktemp("scenes")
    made = here.admin.new_project("objects", tile_size=64, total=0, classes=["aircraft", "ship"])
    made.add_scene(
        raster(folder, "field.tif", pixels=PIXELS, **utm(metres=1)), acquired_at="2024-05-01T10:00:00Z"
    )
    made.add_scene(raster(folder, pixels=SIXTEEN_BITS), name=FORMULA, role="evaluation")
    first, second, empty, cloudy, held = made.every("/tiles")
    ring = drawing(0, 0, 1, 1, outline=outline_coordinates(RING))
    made.label(first, "outlined", edits=[ring, drawing(60, 40, 70, 50, class_name="ship")])
    for tile, answer in [(second, "outlined"), (empty, "outlined"), (cloudy, "skipped")]:
        made.label(tile, answer)
    made.label(held, "outlined", edits=[drawing(10, 20, 30, 25)])
    return made


def test_a_geopackage_has_objects_and_tiles_on_the_earth_or_in_pixels(here, project):
    summary, path = here.export(project, "geopackage")
    ring, ship = sorted(features(path, "objects"), key=lambda one: one["class"])
    (unplaced,) = features(path, "objects_pixels")

    assert [pyogrio.read_info(path, name)["crs"] for name in ("objects", "tiles_pixels")] == [
        "EPSG:4326",
        None,
    ]
    assert ship["geometry"].bounds == pytest.approx((3.000539, -0.000452, 3.000629, -0.000362), abs=1e-6)
    assert sorted(len(part.interiors) for part in ring["geometry"].geoms) == [0, 1]
    assert (ship["labelled_by"], ship["acquired_at"]) == ("=admin", "2024-05-01T10:00:00Z")
    assert datetime.now(UTC) - datetime.fromisoformat(ship["labelled_at"]) < timedelta(hours=1)
    assert (unplaced["geometry"].bounds, unplaced["scene"]) == ((10, -25, 30, -20), FORMULA)
    answers = [(tile["answer"], tile["objects"]) for tile in features(path, "tiles")]
    assert answers == [("outlined", 2), ("outlined", 1), ("outlined", 0), ("skipped", 0)]
    assert "Scenes in pixels, as they have no georeferencing: 1." in summary


def test_geojson_never_puts_pixels_among_degrees(here, project):
    placed = [one["geometry"] is not None for one in features(here.export(project, "geojson")[1])]
    stray = project.get("/labels.geojson")["features"][2]["properties"]["pixel_geometry"]
    assert placed == [True, True, False]
    assert shapely.geometry.shape(stray).bounds == (10, 20, 30, 25)


def test_a_spreadsheet_reads_formulas_as_text_and_negative_numbers_as_numbers(here, project):
    *field, held = sheet(here.export(project, "csv")[1])
    assert (held["scene"], held["labelled_by"], held["longitude"]) == (f"'{FORMULA}", "'=admin", "")
    assert float(field[0]["latitude"]) == pytest.approx(-0.0002895, abs=1e-7)
    assert [row["skip_reason"] for row in field] == ["", "", "", "cloud"]


def test_a_scenes_mask_lies_on_its_grid_with_nodata_where_nobody_answered(here, project):
    _, folder = here.export(project, "masks")
    with rasterio.open(folder / "masks/field.tif") as mask:
        assert (mask.crs, mask.transform, mask.nodata) == (*utm(metres=1).values(), 255)
        np.testing.assert_array_equal(mask.read(1), truth())
    assert len(list(folder.glob("masks/*.tif"))) == len(list(folder.rglob("*.tif"))) == 2


def test_tile_masks_come_with_every_band_in_its_place(here, project):
    _, folder = here.export(project, "tile-masks")
    with rasterio.open(folder / "images/train/field__64_0_64_64.tif") as image:
        assert image.transform == utm(x=64, metres=1)["transform"]
        np.testing.assert_array_equal(image.read(), PIXELS[:, :64, 64:])
    np.testing.assert_array_equal(band(folder / "masks/train/field__64_0_64_64.tif"), truth()[:64, 64:])
    with rasterio.open(next(folder.glob("images/val/*"))) as image:
        np.testing.assert_array_equal(image.read(masked=True).filled(0), SIXTEEN_BITS)


@pytest.mark.parametrize("placement", [gcps(), rpcs()], ids=["gcps", "rpcs"])
def test_a_tile_keeps_its_place_without_a_transform(here, tmp_path, placement):
    made = here.admin.new_project("objects", tile_size=64, total=0)
    made.add_scene(raster(tmp_path, "raw.tif", **placement))
    made.label(made.every("/tiles")[3], "outlined")
    with rasterio.open(here.export(made, "tile-masks")[1] / "masks/train/raw__64_64_64_64.tif") as mask:
        corner = pixels_to_lonlat(np.zeros((1, 2)), read_grid(mask).georeferencing)
    np.testing.assert_allclose(corner, [[10.00064, 49.99936]], atol=1e-7)


def test_pycocotools_draws_the_same_pixels_and_keeps_the_empty_tile(here, project):
    _, folder = here.export(project, "coco")
    train, val = (COCO(folder / f"annotations/{split}.json") for split in ("train", "val"))
    painted = np.full((128, 128), 255, np.uint8)
    for image in train.imgs.values():
        window = np.s_[image["y"] : image["y"] + 64, image["x"] : image["x"] + 64]
        painted[window] = sum(
            train.annToMask(one) * one["category_id"] for one in train.imgToAnns[image["id"]]
        )
        picture = np.array(Image.open(folder / "images/train" / image["file_name"]))
        np.testing.assert_array_equal(picture.transpose(2, 0, 1), PIXELS[:, *window])

    np.testing.assert_array_equal(painted, truth())
    assert len(train.anns) - 1 == len({one["object_id"] for one in train.anns.values()}) == 2
    assert [(one["bbox"], one["area"]) for one in val.anns.values()] == [([10, 20, 20, 5], 100)]


def test_yolo_has_one_ring_for_each_object_and_an_empty_file_for_an_empty_tile(here, project):
    _, folder = here.export(project, "yolo")
    settings = yaml.safe_load((folder / "data.yaml").read_text())
    painted = np.full((128, 128), 255, np.uint8)
    for image in (folder / settings["train"]).iterdir():
        x, y = map(int, image.stem.split("_")[2:4])
        painted[y : y + 64, x : x + 64] = 0
        for line in (folder / "labels/train" / f"{image.stem}.txt").read_text().splitlines():
            ring = np.array(line.split()[1:], float).reshape(-1, 2) * 64 + (x, y)
            rasterize([(shapely.Polygon(ring), int(line[0]) + 1)], out=painted)
    np.testing.assert_array_equal(painted, truth())
    assert settings["names"] == {0: "aircraft", 1: "ship"}


def test_pystac_walks_from_each_label_to_its_imagery(here, project):
    collection = pystac.read_file(here.export(project, "stac")[1] / "collection.json")
    items = [item for item in collection.get_items() if LabelExtension.has_extension(item)]
    labels, (source,) = LabelExtension.ext(items[0]), LabelExtension.ext(items[0]).get_sources()

    assert [len(features(item.assets["labels"].get_absolute_href())) for item in items] == [2, 1, 0, 1]
    assert (labels.label_classes[0].classes, labels.label_properties) == (["aircraft", "ship"], ["class"])
    assert source.datetime == datetime(2024, 5, 1, 10, tzinfo=UTC)
    np.testing.assert_array_equal(band(source.assets["image"].get_absolute_href()), PIXELS[0, :64, :64])
    for stac in (collection, source, items[3]):  # against the core schemas, which pystac carries
        validate_dict(stac.to_dict(transform_hrefs=False), extensions=[])
    assert items[3].geometry is None
    assert "no georeferencing" in items[3].properties["description"]


def test_what_a_label_did_not_speak_for_never_exports_as_background(here, tmp_path):
    made = here.admin.new_project("objects", tile_size=64, total=0, classes=["aircraft", "ship"])
    made.add_scene(raster(tmp_path, "field.tif"))
    old, boxed, *_ = made.every("/tiles")
    made.label(old, "outlined", classes=["aircraft"])
    made.label(boxed, "outlined", edits=[drawing(70, 10, 80, 20)])
    with here.service.transaction() as db:
        db.execute(update(SceneObject).filter_by(scene_id=old["scene_id"]).values(is_box=True))

    summary, folder = here.export(made, "yolo")
    assert not list(folder.glob("labels/*/*"))
    assert "every class exported: 1." in summary
    assert "only by its box: 1." in summary
    mask = band(here.export(made, "masks")[1] / "masks/field.tif")
    assert (mask == 0).sum() == (mask[:64, 64:] == 0).sum() == 64**2 - 100
    only_aircraft = COCO(here.export(made, "coco", classes=["aircraft"])[1] / "annotations/train.json")
    assert (len(only_aircraft.imgs), only_aircraft.anns[1]["segmentation"]) == (2, [])


def test_change_exports_both_dates_and_refuses_formats_of_outlines(here, tmp_path):
    made = here.admin.new_project(tile_size=TILE, total=0)
    add_pair(made, tmp_path, "town", size=32)
    assert "no labels" in made.refusal(409, "POST", "/exports", {"format": "csv"})
    made.label(made.every("/tiles")[0], "changed")
    _, folder = here.export(made, "tile-masks")
    before, after, mask = (
        band(folder / name / "train/town__0_0_16_16.tif")
        for name in ("images/before", "images/after", "masks")
    )

    assert (after - before == 120).all()
    assert (mask == 1).all()
    assert "tile-masks" in made.refusal(422, "POST", "/exports", {"format": "coco"})


@given(
    st.lists(
        st.text("aA./\\:%~1", min_size=1, max_size=4) | st.sampled_from(["a.tif", "A.png", "CON", "é" * 200]),
        unique=True,
    )
)
def test_any_scene_names_give_plain_distinct_file_names(names):
    stems = scene_stems(names)
    assert len({stem.casefold() for stem in stems}) == len(names)
    for stem in stems:
        assert not set(stem) & set("/\\:")
        assert not stem.startswith((".", "CON"))
        assert 0 < len(stem.encode()) < 200
