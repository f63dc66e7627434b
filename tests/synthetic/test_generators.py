import numpy as np
import pytest
import rasterio
import shapely
from rasterio import features
from scipy import ndimage

from tilewise.raster.inspection import inspect_raster, plan_scene
from tilewise.raster.source import Source
from tilewise_cli.synthetic import airfield, town


def read(path):
    with rasterio.open(path) as dataset:
        return dataset.read().astype(float)


def ground(path):
    with rasterio.open(path) as dataset:
        return shapely.box(*dataset.bounds)


@pytest.mark.parametrize(
    ("seed", "size"), [*((seed, 256) for seed in range(12)), (0, 300), (1, 512), (2, 1200)]
)
def test_an_airfield_has_whole_separate_aircraft(tmp_path, seed, size):
    outlines = airfield(tmp_path / "a.tif", seed=seed, size=size)
    assert outlines
    assert shapely.MultiPolygon(outlines).is_valid
    assert shapely.box(0, 0, size, size).contains(shapely.MultiPolygon(outlines))
    assert all(29 < 2 * shapely.minimum_bounding_radius(outline) < 80 for outline in outlines)


@pytest.mark.parametrize("seed", range(2))
def test_outlines_lie_on_the_aircraft_and_most_tiles_hold_none(tmp_path, seed):
    marked = features.rasterize(airfield(tmp_path / "a.tif", seed=seed), (1024, 1024)) > 0
    assert marked.reshape(4, 256, 4, 256).any(axis=(1, 3)).sum() < 8
    edges = ndimage.gaussian_gradient_magnitude(read(tmp_path / "a.tif").mean(axis=0), 0.7)
    rim = ndimage.gaussian_gradient_magnitude(marked.astype(float), 0.7)
    shifts = [(down, right) for down in (-2, 0, 2) for right in (-2, 0, 2)]
    assert max(shifts, key=lambda shift: (np.roll(rim, shift, (0, 1)) * edges).sum()) == (0, 0)


@pytest.mark.parametrize(
    ("seed", "size"), [*((seed, 256) for seed in range(6)), (0, 300), (1, 512), (2, 512)]
)
def test_a_town_changes_in_a_few_tiles_and_where_its_mask_says(tmp_path, seed, size):
    changed = town(tmp_path / "before.tif", tmp_path / "after.tif", seed=seed, size=size)
    tiles = size // 64
    shares = changed[: tiles * 64, : tiles * 64].reshape(tiles, 64, tiles, 64).mean(axis=(1, 3))
    assert 0.1 <= (shares > 0.1).mean() <= 0.25
    difference = np.abs(read(tmp_path / "before.tif") - read(tmp_path / "after.tif")).mean(axis=0)
    assert difference[changed].mean() > 1.3 * difference[~changed].mean()


@pytest.mark.parametrize("kind", ["airfield", "town"])
def test_a_seed_gives_one_picture_on_its_own_ground_marked_as_synthetic(tmp_path, kind):
    first, again, other = paths = [tmp_path / f"{name}.tif" for name in ("first", "again", "other")]
    for path, seed in zip(paths, (5, 5, 6), strict=True):
        if kind == "airfield":
            airfield(path, seed=seed, size=256)
        else:
            town(path, path.with_suffix(".after"), seed=seed, size=256)
            plan_scene([Source(path, "before"), Source(path.with_suffix(".after"), "after")])
    assert first.read_bytes() == again.read_bytes()
    assert not np.array_equal(read(first), read(other))
    assert ground(first).disjoint(ground(other))
    assert inspect_raster(Source(first, "first")).metres_per_pixel == pytest.approx(0.5, rel=0.01)
    with rasterio.open(first) as dataset:
        assert dataset.tags()["SYNTHETIC"] == "yes"
