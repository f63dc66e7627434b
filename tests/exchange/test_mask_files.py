"""Masks with their sidecars, and ground where they have no data."""

import numpy as np
import pytest
import rasterio
from affine import Affine
from PIL import Image
from rasterio.crs import CRS

from tests.exchange.label_files import EAST, NORTH, read, saved, scene
from tests.raster.samples import write
from tilewise.errors import InvalidInputError

TWO = {"field.tif": scene(), "other.tif": scene()}
MARK, LOWER_HALF = np.s_[0, 5:15, 70:90], np.s_[0, 64:]


def mask(folder, *painted, name="field.tif", dtype="uint8", **profile):
    values = np.zeros((1, 128, 128), dtype)
    for where, value in painted:
        values[where] = value
    return write(folder, values, **profile).path.rename(folder / name)


def outcome(*paths, **settings):
    said = read(*paths, **settings)[0]["field.tif"]
    return said.bounds, said.complete


@pytest.mark.parametrize("value", [1, 255])
def test_a_mask_whose_only_mark_is_its_nodata_value_keeps_its_objects(tmp_path, value):
    assert outcome(mask(tmp_path, (MARK, value), nodata=value)) == ([(70, 5, 90, 15)], [0, 1, 2, 3])


def test_nodata_that_may_be_marks_or_a_collar_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="its marks or unlabelled ground"):
        read(mask(tmp_path, (LOWER_HALF, 255), (MARK, 255), nodata=255))


def test_other_masks_show_what_nodata_means(tmp_path):
    unclear = mask(tmp_path, (LOWER_HALF, 255), nodata=255)
    marked = mask(tmp_path, (MARK, 1), name="other.tif", nodata=255)
    assert outcome(unclear, marked, on=TWO) == ([], [0, 1])
    inherited = mask(tmp_path, (MARK, 255), name="other.tif", nodata=255)
    assert outcome(unclear, inherited, on=TWO) == ([(0, 64, 128, 128)], [0, 1, 2, 3])


def test_nodata_in_a_mask_that_names_its_classes_is_always_unlabelled(tmp_path):
    with rasterio.open(path := mask(tmp_path, (MARK, 255), nodata=255), "r+") as dataset:
        dataset.update_tags(CLASSES='{"1": "aircraft"}')
    assert outcome(path) == ([], [0, 2, 3])


@pytest.mark.parametrize("form", ["nodata", "NaN", "alpha", "mask band"])
def test_no_data_beside_a_background_is_unlabelled_however_it_is_stored(tmp_path, form):
    shown = np.repeat(np.uint8([255, 0]), 64 * 128).reshape(128, 128)
    if form == "nodata":
        path = mask(tmp_path, (MARK, 1), (LOWER_HALF, 255), nodata=255)
    elif form == "NaN":
        path = mask(tmp_path, (MARK, 1), (LOWER_HALF, np.nan), dtype="float32")
    elif form == "alpha":
        image = Image.open(mask(tmp_path, (MARK, 1)))
        image.putalpha(Image.fromarray(shown))
        image.save(path := tmp_path / "field.png")
    else:
        with rasterio.open(path := mask(tmp_path, (MARK, 1)), "r+") as dataset:
            dataset.write_mask(shown)
    assert outcome(path) == ([(70, 5, 90, 15)], [0, 1])


@pytest.mark.parametrize("kind", ["objects", "change"])
def test_255_beside_small_numbers_may_be_ground_to_ignore_and_is_refused(tmp_path, kind):
    with pytest.raises(InvalidInputError, match="255 beside the value 1"):
        read(mask(tmp_path, (MARK, 1), (LOWER_HALF, 255)), kind=kind)


@pytest.mark.parametrize("stem", ["field", "unrelated"])
def test_a_world_file_places_a_mask_of_its_scenes_size(tmp_path, stem):
    Image.open(mask(tmp_path, (MARK, 255))).save(path := tmp_path / f"{stem}.png")
    beside = [saved(tmp_path, f"{stem}.PGW", f"1\n0\n0\n-1\n{EAST + 0.5}\n{NORTH - 64.5}\n")]
    if stem != "field":
        beside.append(saved(tmp_path, f"{stem}.prj", CRS.from_epsg(32631).to_wkt()))
    said, reading = read(path, *beside, on={"field.tif": scene(east=0)})
    assert (said["field.tif"].bounds, said["field.tif"].complete) == ([(70, 69, 90, 79)], [2, 3])
    assert reading.notes == []


def test_an_object_across_two_georeferenced_masks_is_one(tmp_path):
    halves = [
        mask(
            tmp_path,
            (np.s_[0, 5:15, columns], 1),
            name=f"chip {left}.tif",
            crs="EPSG:32631",
            transform=Affine(1, 0, EAST + left, 0, -1, NORTH),
        )
        for left, columns in [(-64, np.s_[120:]), (64, np.s_[:6])]
    ]
    assert outcome(*halves, on={"field.tif": scene(east=0)}) == ([(56, 5, 70, 15)], [0, 1, 2, 3])
