import numpy as np
import pytest
from affine import Affine
from rasterio import warp

from tests.raster.samples import gcps, ingest, rpcs, speckle, utm, write
from tilewise.errors import InvalidInputError
from tilewise.raster.inspection import plan_scene


def photograph(folder, placement, size, *, truth=None):
    """A smooth pattern fixed to the ground, so that aligned pictures of it are equal."""
    truth = truth or placement
    rows, columns = np.indices((size, size)).reshape(2, -1) + 0.5
    longitude, latitude = np.array(
        warp.transform(truth["crs"], 4326, *(truth["transform"] @ (columns, rows)))
    )
    values = 1000 + 400 * np.sin(longitude % 360 * 2e4) + 400 * np.sin(latitude * 2e4)
    return write(folder, values.reshape(1, size, size).astype("float32"), **placement)


def degrees(west, north, step=1e-5):
    return {"crs": "EPSG:4326", "transform": Affine(step, 0, west, 0, -step, north)}


def test_plain_pictures_of_one_size_are_kept_as_they_are(tmp_path):
    before, after = speckle(seed=1), speckle(seed=2)
    stored = ingest(write(tmp_path, before), write(tmp_path, after, driver="PNG"))
    assert np.array_equal(stored.rgb(), [before, after])


def test_rasters_on_one_grid_are_cropped_without_resampling(tmp_path):
    before, after = speckle(3, 300, 80, seed=1), speckle(8, 300, 80, seed=2, dtype="uint16")
    stored = ingest(write(tmp_path, before, **utm()), write(tmp_path, after, **utm(x=5, y=-10)))
    assert np.array_equal(stored.values(0), before[:, :280, 10:])
    assert np.array_equal(stored.values(1), after[:, 20:, :70])
    assert stored.description.georeferencing.transform == pytest.approx(utm(x=5)["transform"][:6])


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize(
    ("fine", "coarse"),
    [
        (utm(), utm(x=30.2, y=-20.7, metres=1.2)),
        (utm(), degrees(3.0002, 0.0002)),
        (utm() | {"transform": utm(x=40)["transform"] @ Affine.rotation(25)}, utm(metres=1)),
        (degrees(179.9995, 0.001, 5e-6), degrees(-180.0003, 0.0012)),
        (
            {"crs": "EPSG:32660", "transform": Affine(0.5, 0, 833_900, 0, -0.5, 120)},
            degrees(-180.0003, 0.0012),
        ),
    ],
    ids=["resolution", "crs", "rotated", "antimeridian", "antimeridian-utm"],
)
def test_the_coarser_raster_is_brought_to_the_finer(tmp_path, fine, coarse, swap):
    sources = [photograph(tmp_path, fine, 300), photograph(tmp_path, coarse, 160)]
    stored = ingest(*sources[:: -1 if swap else 1])
    transform = stored.description.georeferencing.transform
    assert transform[:2] == pytest.approx(fine["transform"][:2])
    both = stored.valid(0) & stored.valid(1)
    assert both.mean() > 0.6
    assert stored.tiles.coverage.sum() * 32**2 == pytest.approx(both.sum())
    # A shift of one fine pixel would differ by about 20.
    assert np.median(np.abs(stored.values(0) - stored.values(1))[0, both]) < 1


@pytest.mark.parametrize("placement", [gcps(), rpcs()], ids=["gcps", "rpcs"])
@pytest.mark.parametrize("other_step", [0.7e-5, 2e-5])
def test_control_points_and_rpcs_align_too(tmp_path, placement, other_step):
    stored = ingest(
        photograph(tmp_path, placement, 100, truth=degrees(10, 50)),
        photograph(tmp_path, degrees(10.0002, 49.9999, other_step), 90),
    )
    both = stored.valid(0) & stored.valid(1)
    assert both.mean() > 0.8
    assert np.median(np.abs(stored.values(0) - stored.values(1))[0, both]) < 3


@pytest.mark.parametrize(("dtype", "fill"), [("uint8", 0), ("int16", -9999), ("float32", np.nan)])
def test_nodata_does_not_bleed_into_resampled_data(tmp_path, dtype, fill):
    coarse = np.full((3, 40, 40), 200, dtype=dtype)
    coarse[:, :, :20] = fill
    stored = ingest(write(tmp_path, speckle(3, 80, 80), **utm()), write(tmp_path, coarse, **utm(metres=1)))
    assert stored.valid(1).sum(axis=1).tolist() == [40] * 80
    assert stored.values(1)[:, :, 40:] == pytest.approx(200)
    assert stored.tiles.windows[:, 0].min() == 32


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (utm(), utm(x=212_000), r"old\.tif and new\.tif do not overlap \(their centres are 21[12]\.\d km"),
        (utm(), utm(x=40), "do not overlap"),
        (utm(), degrees(-170, -60), "do not overlap"),
        ({}, utm(), r"new\.tif is georeferenced but old\.tif is not"),
        (utm(), {}, r"old\.tif is georeferenced but new\.tif is not"),
        ({}, {}, r"differ in size \(80 × 60 and 80 × 61"),
    ],
)
def test_a_pair_that_cannot_be_aligned_is_refused_from_its_headers(tmp_path, first, second, cause):
    before = write(tmp_path, speckle(), "old.tif", **first)
    after = write(tmp_path, speckle(height=61), "new.tif", **second)
    for attempt in (lambda *dates: plan_scene(dates), ingest):
        with pytest.raises(InvalidInputError, match=cause):
            attempt(before, after)


def test_a_pair_with_no_data_in_common_is_refused(tmp_path):
    left = np.arange(80) < 40
    with pytest.raises(InvalidInputError, match="share no data"):
        ingest(write(tmp_path, speckle() * left, nodata=0), write(tmp_path, speckle() * ~left, nodata=0))


def test_the_truncated_date_is_the_one_named(tmp_path):
    before = write(tmp_path, speckle(), "old.tif", **utm())
    after = write(tmp_path, speckle(), "new.tif", **utm(metres=1))
    after.path.write_bytes(after.path.read_bytes()[:9000])
    with pytest.raises(InvalidInputError, match=r"^new\.tif is truncated"):
        ingest(before, after)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_rotated_raster_keeps_its_detail(tmp_path):
    stripes = np.tile(np.array([50, 50, 200, 200], dtype="uint8")[:, None], (1, 200, 800))
    turned = utm()["transform"] @ Affine.rotation(40) @ Affine.translation(0, -400) @ Affine.scale(1.1)
    wide = write(tmp_path, speckle(1, 60, 900), **utm())
    stored = ingest(wide, write(tmp_path, stripes, **utm() | {"transform": turned}))
    assert stored.values(1)[0, stored.valid(1)].std() > 65
