from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import psutil
import pytest
from PIL import Image

from tests.raster.samples import ingest, speckle, write
from tilewise.errors import NotFoundError
from tilewise.raster.display import render_block
from tilewise.raster.handles import MAX_IDLE_HANDLES
from tilewise.raster.reader import SceneReader

VALUES = speckle(3, 520, 600)
VALUES[:, 400:, :104] = 0


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return ingest(write(tmp_path_factory.mktemp("scene"), VALUES, nodata=0))


def block(scene, level, column, row, date=0):
    png = render_block(scene.paths[0], scene.description, date=date, level=level, column=column, row=row)
    return np.asarray(Image.open(BytesIO(png), formats=["PNG"]).convert("RGBA")).transpose(2, 0, 1)


def test_threads_read_any_window_with_zeros_beyond_the_scene(scene):
    padded = np.pad(VALUES, ((0, 0), (300, 500), (300, 500)))
    windows = np.random.default_rng(0).integers([-300, -300, 1, 1], [700, 700, 200, 200], (300, 4))
    with SceneReader(scene.paths, scene.description) as reader, ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda window: reader.read(*window), windows))
    for (x, y, width, height), result in zip(windows + np.array([300, 300, 0, 0]), results, strict=True):
        assert np.array_equal(result, padded[None, :, y : y + height, x : x + width])


def test_many_readers_share_few_handles_and_close_them(tmp_path):
    def open_here():
        return sum(file.path.startswith(str(tmp_path)) for file in psutil.Process().open_files())

    stored = ingest(write(tmp_path, speckle()))
    paths = [tmp_path / str(index) for index in range(3 * MAX_IDLE_HANDLES)]
    readers = [SceneReader([path], stored.description) for path in paths]
    for path, reader in zip(paths, readers, strict=True):
        path.write_bytes(stored.paths[0].read_bytes())
        reader.read(0, 0, 8, 8)
    assert open_here() == MAX_IDLE_HANDLES
    for reader in readers:
        with reader:
            reader.read(0, 0, 8, 8)
    assert open_here() == 0


def test_a_replaced_file_is_read_afresh(tmp_path):
    old, new = (ingest(write(tmp_path, speckle(seed=seed))) for seed in (1, 2))
    reader = SceneReader(old.paths, old.description)
    reader.read(0, 0, 80, 60)
    new.paths[0].replace(old.paths[0])
    assert np.array_equal(reader.read(0, 0, 80, 60)[0], speckle(seed=2))


@pytest.mark.parametrize(("column", "row"), [(0, 0), (0, 1), (2, 2)])
def test_level_0_is_the_scene_itself_and_clear_where_it_has_no_data(scene, column, row):
    rgba = np.pad(np.vstack([VALUES, 255 * (VALUES[:1] > 0)]), ((0, 0), (0, 256), (0, 256)))
    expected = rgba[:, row * 256 : (row + 1) * 256, column * 256 : (column + 1) * 256]
    assert np.array_equal(block(scene, 0, column, row), expected)


def test_a_higher_level_averages_the_pixels_below(scene):
    means = VALUES.reshape(3, 130, 4, 150, 4).mean(axis=(2, 4))
    shown = block(scene, 2, 0, 0)
    assert np.abs(shown[:3, :130, :150] - means).max() <= 1
    assert np.array_equal(shown[3] > 0, np.pad(means[0] > 0, ((0, 126), (0, 106))))


def test_nodata_does_not_darken_the_edge_of_an_overview(tmp_path):
    values = np.full((3, 512, 512), 200, dtype="uint8")
    values[:, :, :101] = 0
    shown = block(ingest(write(tmp_path, values, nodata=0)), 1, 0, 0)
    assert set(shown[0][shown[3] > 0]) == {200}


@pytest.mark.parametrize(
    "address", [(3, 0, 0), (-1, 0, 0), (10**9, 0, 0), (0, 3, 0), (0, 0, -1), (1, 0, 2), (0, 0, 0, 1)]
)
def test_no_block_lies_outside_the_pyramid(scene, address):
    with pytest.raises(NotFoundError):
        block(scene, *address)
