"""Scenes brought to a project's working resolution."""

import numpy as np
import pytest

from tests.raster.samples import ingest, speckle, utm, write


@pytest.mark.parametrize("resolution", [0.25, 2])
def test_a_mark_stays_where_it_is_on_the_ground(tmp_path, resolution):
    pixels = np.full((3, 200, 200), 20, np.uint8)
    pixels[:, 40:56, 120:136] = 250
    source = write(tmp_path, pixels, **utm(metres=0.5))
    own, resampled = ingest(source), ingest(source, resolution=resolution)

    assert resampled.description.metres_per_pixel == pytest.approx(resolution, rel=1e-3)
    centre = (np.argwhere(resampled.values()[0] > 135).mean(axis=0) + 0.5) * resolution
    assert centre == pytest.approx([24, 64], abs=0.1)
    assert np.allclose(resampled.description.lonlat, own.description.lonlat, rtol=0, atol=2e-6)


def test_reducing_averages_detail_instead_of_sampling_it(tmp_path):
    pixels = speckle(3, 256, 256)
    reduced = ingest(write(tmp_path, pixels, **utm(metres=0.25)), resolution=1)

    assert reduced.values().std() < pixels.std() / 3


@pytest.mark.parametrize("profile", [utm(metres=0.55), {}])
def test_a_scene_near_the_resolution_or_not_placed_keeps_its_pixels(tmp_path, profile):
    pixels = speckle(3, 64, 64)
    assert np.array_equal(ingest(write(tmp_path, pixels, **profile), resolution=0.5).values(), pixels)
