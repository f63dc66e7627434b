from datetime import UTC, datetime

import numpy as np
import pytest
import rasterio
from rasterio.enums import ColorInterp

from tests.raster.samples import gcps, ingest, rpcs, speckle, utm, write
from tilewise.raster.ingest import check_raster
from tilewise.raster.inspection import inspect_raster


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "int32", "float32", "float64", "complex64"])
@pytest.mark.parametrize("bands", [1, 2, 3, 4, 8])
def test_values_are_stored_exactly(tmp_path, dtype, bands):
    values = speckle(bands, 270, 40, dtype=dtype)
    stored = ingest(write(tmp_path, values))
    assert stored.values().dtype == dtype
    assert np.array_equal(stored.values(), values)


@pytest.mark.parametrize(
    ("driver", "options"),
    [
        ("GTiff", {}),
        ("PNG", {}),
        ("NITF", {}),
        ("WEBP", {"lossless": True}),
        ("JP2OpenJPEG", {"reversible": True, "quality": 100, "codec": "jp2"}),
    ],
)
def test_8_bit_colour_passes_through_whatever_its_name(tmp_path, driver, options):
    values = speckle(high=90)
    source = write(tmp_path, values, "misnamed.jpg", driver=driver, **options)
    assert inspect_raster(source).driver == driver
    assert np.array_equal(ingest(source).rgb()[0], values)


@pytest.mark.parametrize("placement", [utm(), gcps(), rpcs(), utm() | rpcs()])
def test_georeferencing_is_stored_intact(tmp_path, placement):
    def georeferencing(path):
        with rasterio.open(path) as dataset:
            points, crs = dataset.gcps
            return (
                dataset.crs,
                dataset.transform,
                dataset.rpcs,
                crs,
                [(p.row, p.col, p.x, p.y) for p in points],
            )

    source = write(tmp_path, speckle(), **placement)
    stored = ingest(source)
    assert stored.description.georeferenced
    assert georeferencing(stored.paths[0]) == georeferencing(source.path)


@pytest.mark.parametrize(
    ("placement", "metres"),
    [
        (utm(), 0.5002),
        (gcps(), 0.893),
        (rpcs(), 0.893),
        # Web Mercator's units are half a metre at 60° N.
        ({"crs": "EPSG:3857", "transform": rasterio.Affine(1, 0, 0, 0, -1, 8_399_738)}, 0.501),
        ({}, None),
        ({"transform": utm()["transform"]}, None),
        ({"crs": "EPSG:32631"}, None),
        (utm() | {"crs": 'LOCAL_CS["site",UNIT["metre",1]]'}, None),
        (utm(y=-5e6) | {"crs": "EPSG:4326"}, None),
        (gcps() | {"gcps": gcps()["gcps"][:1]}, None),
    ],
)
def test_resolution_is_on_the_ground_or_unknown(tmp_path, placement, metres):
    source = write(tmp_path, speckle(), **placement)
    for facts in (ingest(source).description, inspect_raster(source)):
        assert facts.georeferenced == (metres is not None)
        assert facts.metres_per_pixel == (metres and pytest.approx(metres, rel=0.002))


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"ACQUISITIONDATETIME": "2024-03-01T12:30:00+02:00"}, datetime(2024, 3, 1, 10, 30, tzinfo=UTC)),
        ({"NITF_IDATIM": "19961217102630"}, datetime(1996, 12, 17, 10, 26, 30, tzinfo=UTC)),
        ({"EXIF_DateTimeOriginal": "2020:05:06 07:08:09"}, datetime(2020, 5, 6, 7, 8, 9, tzinfo=UTC)),
        ({"acquisition_date": "2021-02-03"}, datetime(2021, 2, 3, tzinfo=UTC)),
        ({"ACQUISITION_DATE": "01/02/2024"}, None),
        ({"TIFFTAG_DATETIME": "2022:01:17 10:43:43"}, None),
    ],
)
def test_acquisition_time_is_never_when_the_file_was_written(tmp_path, tags, expected):
    source = write(tmp_path, speckle(), prepare=lambda dataset: dataset.update_tags(**tags))
    assert ingest(source).description.acquired == expected


@pytest.mark.parametrize("tile_size", [7, 64, 256, 300, 1000])
def test_tiles_are_those_with_data_and_know_their_coverage(tmp_path, tile_size):
    values = speckle(1, 610, 333)
    values[:, 280:, :310] = 0
    values[:, 609, 0] = 9
    source = write(tmp_path, values, nodata=0)
    stored = ingest(source, tile_size=tile_size)
    expected = {
        (x, y, *tile.shape[::-1]): np.count_nonzero(tile) / tile_size**2
        for y in range(0, 610, tile_size)
        for x in range(0, 333, tile_size)
        if (tile := values[0, y : y + tile_size, x : x + tile_size]).any()
    }
    assert [tuple(window) for window in stored.tiles.windows] == list(expected)
    assert stored.tiles.coverage == pytest.approx(list(expected.values()))
    assert (stored.tiles.windows.dtype, stored.tiles.coverage.dtype) == (np.int64, np.float32)
    assert np.array_equal(stored.valid(), values[0] > 0)
    assert check_raster(source, tile_size=tile_size).tile_count == len(expected)


COLLAR = np.add(*np.indices((60, 80))) < 30


@pytest.mark.parametrize(
    ("dtype", "fill", "nodata"),
    [
        ("uint8", 255, 255),
        ("uint8", 0, None),
        ("uint16", 65535, None),
        ("int16", -9999, None),
        ("float32", np.nan, None),
        ("float32", np.nan, np.nan),
        ("float32", np.inf, None),
        ("float64", -1.7e308, None),
    ],
)
def test_a_collar_is_nodata_and_does_not_sway_the_stretch(tmp_path, dtype, fill, nodata):
    values = speckle(dtype=dtype)
    stored = ingest(write(tmp_path, np.where(COLLAR, fill, values).astype(dtype), nodata=nodata, **utm()))
    assert np.array_equal(stored.valid(), ~COLLAR)
    shown = stored.rgb()[0]
    assert not shown[:, COLLAR].any()
    assert shown[:, ~COLLAR].std() > 65


@pytest.mark.parametrize("by_alpha", [True, False])
def test_alpha_and_masks_mark_nodata(tmp_path, by_alpha):
    values, mask = speckle(), np.uint8(255) * ~COLLAR
    if by_alpha:
        source = write(tmp_path, np.vstack([values, mask[None]]), driver="PNG")
    else:
        source = write(tmp_path, values, prepare=lambda dataset: dataset.write_mask(mask))
    assert np.array_equal(ingest(source).rgb()[0], values * ~COLLAR)


def test_black_is_data_inside_a_collar_and_in_a_plain_picture(tmp_path):
    values = speckle() * ~COLLAR
    values[:, 40:50, 40:50] = 0
    assert np.array_equal(ingest(write(tmp_path, values, **utm())).valid(), ~COLLAR)
    assert ingest(write(tmp_path, values)).valid().all()


@pytest.mark.parametrize("nodata", [None, 0])
def test_a_jpeg_leaves_no_dark_line_along_its_collar(tmp_path, nodata):
    rows, columns = np.indices((128, 128))
    ground = columns > 60 - rows // 3
    values = np.tile(150 * ground, (3, 1, 1)).astype("uint8")
    values[:, 60:70, 100:110] = 5
    stored = ingest(write(tmp_path, values, compress="jpeg", jpeg_quality=90, nodata=nodata, **utm()))

    assert not stored.valid()[~ground].any()
    assert stored.valid()[columns > 63 - rows // 3].mean() > 0.99


def test_one_pixel_of_data_is_enough(tmp_path):
    values = np.zeros((1, 900, 900), dtype="uint16")
    values[0, 451, 451] = 700
    assert ingest(write(tmp_path, values, nodata=0)).rgb()[0, :, 451, 451].tolist() == [128] * 3


def test_11_bits_fill_the_range_and_rare_bright_things_keep_their_detail(tmp_path):
    values = speckle(1, 100, 100, high=500, dtype="uint16")
    values[0, 0] = np.linspace(900, 2047, 100)
    shown = ingest(write(tmp_path, values)).rgb()[0, 0]
    assert 80 < np.median(shown) < 130
    assert (shown.min(), shown.max()) == (0, 255)
    assert len(np.unique(shown[0])) > 50


def tag_bgr(dataset):
    dataset.colorinterp = [ColorInterp.blue, ColorInterp.green, ColorInterp.red]


def name_bands(dataset):
    dataset.descriptions = ["NIR", "Red", "Green", "Blue"]


@pytest.mark.parametrize(
    ("bands", "prepare", "expected"),
    [
        (1, None, (1, 1, 1)),
        (3, None, (1, 2, 3)),
        (3, tag_bgr, (3, 2, 1)),
        (4, None, (3, 2, 1)),
        (4, name_bands, (2, 3, 4)),
        (8, None, (5, 3, 2)),
        (13, None, (4, 3, 2)),
    ],
)
def test_the_right_bands_show_as_red_green_and_blue(tmp_path, bands, prepare, expected):
    values = speckle(bands, high=2047, dtype="uint16")
    source = write(tmp_path, values, prepare=prepare)
    assert inspect_raster(source).rgb_bands == list(expected)
    for shown, band in zip(ingest(source).rgb()[0], expected, strict=True):
        assert np.corrcoef(shown.ravel(), values[band - 1].ravel())[0, 1] > 0.99


def test_a_palette_shows_its_colours(tmp_path):
    palette = {0: (9, 9, 9, 0), 1: (200, 10, 20, 255), 2: (0, 90, 250, 255)}
    indices = np.array([[[0, 1, 2]]], dtype="uint8")
    source = write(
        tmp_path, indices, driver="PNG", prepare=lambda dataset: dataset.write_colormap(1, palette)
    )
    assert ingest(source).rgb()[0, :, 0].T.tolist() == [[0, 0, 0], [200, 10, 20], [0, 90, 250]]


def test_complex_integers_show_their_magnitude(tmp_path):
    values = np.array([[[3 + 4j, -5j, -50, 30 + 40j]]], dtype="complex64")
    shown = ingest(write(tmp_path, values, dtype="complex_int16")).rgb()
    assert shown[0, 0, 0].tolist() == [0, 0, 255, 255]


def test_progress_rises_to_one(tmp_path):
    shares = []
    ingest(write(tmp_path, speckle(1, 600, 20)), progress=shares.append)
    assert len(shares) > 3
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_stopped_ingest_leaves_no_file(tmp_path):
    def stop(share):
        raise InterruptedError

    sources = [write(tmp_path, speckle(), **utm(metres=metres)) for metres in (0.5, 1)]
    with pytest.raises(InterruptedError):
        ingest(*sources, progress=stop)
    assert set(tmp_path.iterdir()) == {source.path for source in sources}
