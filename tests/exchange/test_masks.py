from uuid import uuid4

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageFilter
from scipy import ndimage

from tests.raster.samples import speckle, write
from tilewise.errors import InvalidInputError
from tilewise.exchange.masks import Mask
from tilewise.raster.outlines import rasterise
from tilewise.raster.source import Source, open_raster

NUMBERED = np.zeros((64, 96), dtype=np.uint8)
NUMBERED[5:27, 9:30] = 1
NUMBERED[11:19, 14:22] = 0
NUMBERED[35:60, 50:91] = 2
MARKED = NUMBERED > 0
WHITE = MARKED * np.uint8(255)
TILES = np.array([(x, y, 32, 32) for y in (0, 32) for x in (0, 32, 64)])


def save(folder, image, form="PNG", **options):
    path = folder / uuid4().hex
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(path, form, **options)
    return Source(path, "mask.png")


def with_palette(indices, *colours):
    image = Image.fromarray(indices)
    image.putpalette([value for colour in colours for value in colour])
    return image


def read_change_mask(source, *, windows):
    with open_raster(source) as dataset:
        return Mask(source, dataset, nodata=dataset.nodata).changed(windows)


def objects(source, classes=1):
    """Each object's class index and its pixels as a set of (row, column)."""
    with open_raster(source) as dataset:
        outlines = Mask(source, dataset, nodata=dataset.nodata).objects(classes=classes)
    found = []
    for index, outline in outlines:
        assert outline.is_valid
        x, y, pixels = rasterise(outline)
        found.append((index, {(row + y, column + x) for row, column in np.argwhere(pixels)}))
    return sorted(found, key=lambda each: min(each[1]))


def where(pixels):
    return {(row, column) for row, column in np.argwhere(pixels)}


FORMS = {
    "0/255": lambda folder: save(folder, WHITE),
    "0/1": lambda folder: save(folder, MARKED.astype(np.uint8)),
    "one bit": lambda folder: save(folder, MARKED),
    "one bit tiff": lambda folder: save(folder, MARKED, "TIFF"),
    "numbered": lambda folder: save(folder, NUMBERED),
    "16 bits": lambda folder: save(folder, NUMBERED * np.uint16(300)),
    "rgb": lambda folder: save(folder, np.dstack([WHITE] * 3)),
    "red": lambda folder: save(folder, np.dstack([WHITE, WHITE * 0, WHITE * 0])),
    "white on clear": lambda folder: save(folder, np.dstack([WHITE | 255] * 3 + [WHITE])),
    "palette": lambda folder: save(folder, with_palette(NUMBERED, (0, 0, 0), (128, 0, 0), (0, 64, 0))),
    "palette, no black": lambda folder: save(
        folder, with_palette(NUMBERED, (68, 1, 84), (9, 9, 9), (1, 2, 3))
    ),
    "palette, white first": lambda folder: save(folder, with_palette(~WHITE // 255, (255,) * 3, (0,) * 3)),
    "jpeg": lambda folder: save(folder, WHITE, "JPEG", quality=75),
    "rgb jpeg": lambda folder: save(folder, np.dstack([WHITE] * 3), "JPEG", quality=75),
    "once a jpeg": lambda folder: save(folder, Image.open(save(folder, WHITE, "JPEG", quality=75).path)),
    "smoothed": lambda folder: save(folder, Image.fromarray(WHITE).filter(ImageFilter.GaussianBlur(0.5))),
    "float with NaN": lambda folder: write(folder, np.where(MARKED, 1.0, np.nan)[None]),
    "nodata around": lambda folder: write(folder, np.where(MARKED, 1, 255).astype("uint8")[None], nodata=255),
    "nodata as background": lambda folder: write(folder, WHITE[None], nodata=0),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_mask_gives_the_same_labels(tmp_path, form):
    source = FORMS[form](tmp_path)
    assert objects(source) == [(0, where(NUMBERED == 1)), (0, where(NUMBERED == 2))]
    changed = read_change_mask(source, windows=TILES)
    assert changed.tolist() == [True, False, False, False, True, True]


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(arrays(np.uint8, (8, 9), elements=st.integers(0, 2), fill=st.nothing()), st.sampled_from([1, 2]))
def test_objects_come_back_pixel_for_pixel_even_across_strips(tmp_path_factory, patch, classes):
    values = np.pad(patch, ((252, 0), (0, 0)))
    expected = []
    for value in (1, 2):
        labels, count = ndimage.label(values == value, np.ones((3, 3)))
        expected += [((value - 1) % classes, where(labels == label)) for label in range(1, count + 1)]
    found = objects(save(tmp_path_factory.getbasetemp(), values), classes)
    assert found == sorted(expected, key=lambda each: min(each[1]))


def test_255_numbered_objects_are_not_taken_for_noise(tmp_path):
    values = np.arange(256, dtype=np.uint8).reshape(16, 16)
    assert len(objects(save(tmp_path, values))) == 255


def test_a_photograph_is_not_taken_for_a_mask(tmp_path):
    source = save(tmp_path, speckle(1, 64, 96)[0], "JPEG")
    with pytest.raises(InvalidInputError, match="like a photograph"):
        objects(source)
    with pytest.raises(InvalidInputError, match="like a photograph"):
        read_change_mask(source, windows=TILES)


def test_an_empty_mask_has_no_objects(tmp_path):
    assert objects(save(tmp_path, WHITE * 0, "JPEG")) == []


@pytest.mark.parametrize("form", ["numbered", "palette", "palette, no black"])
def test_with_several_classes_the_value_names_the_class(tmp_path, form):
    assert objects(FORMS[form](tmp_path), classes=3) == [(0, where(NUMBERED == 1)), (1, where(NUMBERED == 2))]


@pytest.mark.parametrize(
    ("values", "classes", "cause"),
    [
        (WHITE[None], 2, "holds the value 255, but there are 2 classes"),
        (np.stack([NUMBERED, NUMBERED * 0, NUMBERED]), 2, "in colour"),
        (np.stack([WHITE * 0] * 3 + [WHITE]), 1, "only black and transparent"),
        (MARKED[None] * 0.7, 1, "fractions"),
        (MARKED[None] * np.int16(-3), 1, "negative value -3"),
        (np.stack([NUMBERED.astype("uint16")] * 4), 1, "4 bands of uint16"),
    ],
)
def test_an_unclear_mask_is_refused_with_its_cause(tmp_path, values, classes, cause):
    with pytest.raises(InvalidInputError, match=rf"^mask\.tif .*{cause}"):
        objects(write(tmp_path, values, "mask.tif"), classes=classes)


def test_a_truncated_mask_is_refused(tmp_path):
    source = save(tmp_path, WHITE)
    source.path.write_bytes(source.path.read_bytes()[:-40])
    with pytest.raises(InvalidInputError, match="truncated"):
        objects(source)


def test_a_tile_is_changed_when_over_a_tenth_of_its_own_pixels_are_above_127(tmp_path):
    values = np.zeros((262, 35), dtype=np.uint8)
    values[255, :10] = 255
    values[255, 10:20] = values[256, 10] = 128
    values[250:260, 20:30] = 127
    values[260, 30:32] = 255
    windows = np.array([(0, 250, 10, 10), (10, 250, 10, 10), (20, 250, 10, 10), (30, 260, 5, 2)])
    changed = read_change_mask(save(tmp_path, values), windows=windows)
    assert changed.tolist() == [False, True, False, True]
