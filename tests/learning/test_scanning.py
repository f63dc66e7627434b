"""Feeding a network with the tiles of some scenes."""

import threading

import numpy as np
import pytest
import torch

from tests.learning.drawn import ignore, scene_of
from tilewise_worker.learning.feeding import on_every_core
from tilewise_worker.learning.objects.scanning import Scanner, scan_scenes
from tilewise_worker.learning.scans import EMBEDDING_SIZE, SCORES

CPU = torch.device("cpu")


def mean_of_each(batch):
    means = batch.pixels.float().mean(dim=(1, 2, 3)) / batch.shares.prod(dim=1)
    return means[:, None].expand(-1, SCORES + EMBEDDING_SIZE)


@pytest.fixture
def scenes():
    rng = np.random.default_rng(0)
    shapes = ((100, 300), (32, 64), (64, 96))
    return [scene_of(rng.integers(0, 256, (1, 3, *shape), np.uint8), 32) for shape in shapes]


@pytest.fixture
def three_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def assert_each_tile_has_its_own_pixels(scenes, scanner):
    for scene, scan in zip(scenes, scan_scenes(scanner, scenes, CPU, ignore), strict=True):
        expected = [scene.imagery.pixels[..., y : y + h, x : x + w].mean() for x, y, w, h in scene.windows]
        np.testing.assert_allclose(scan.response, expected, rtol=1e-5)


def test_tiles_that_are_read_as_strips_on_several_cores_keep_their_own_pixels(scenes, three_cores):
    assert_each_tile_has_its_own_pixels(scenes, Scanner(mean_of_each))
    assert len(scenes[0].imagery.reads) < len(scenes[0].windows) / 4


def test_a_batch_is_halved_until_it_fits(scenes, monkeypatch):
    monkeypatch.setattr("tilewise_worker.learning.objects.scanning._batch_pixels", lambda *_: 2**20)
    sizes = []

    def measure(batch):
        sizes.append(len(batch.pixels))
        if len(batch.pixels) > 300:
            raise torch.OutOfMemoryError
        return mean_of_each(batch)

    assert_each_tile_has_its_own_pixels(scenes, Scanner(measure))
    assert sizes == [1024, 512, 256]


def test_cores_work_alone_and_leave_other_threads_all_of_theirs(three_cores):
    assert set(on_every_core(lambda _: torch.get_num_threads(), range(20))) == {1}
    later = []
    thread = threading.Thread(target=lambda: later.append(torch.get_num_threads()))
    thread.start()
    thread.join()
    assert (torch.get_num_threads(), later) == (3, [3])
