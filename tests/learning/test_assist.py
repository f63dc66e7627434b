import numpy as np
import pytest

from tests.learning.drawn import ArrayImagery
from tilewise_worker.learning.assist.outliner import Outliner
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.interface import ObjectMask
from tilewise_worker.learning.objects.masks import iou


@pytest.fixture(scope="module")
def outliner():
    return Outliner(weights_folder=None, device=None)


def ellipse_on_noise(x, y, half_width):
    """The scene, and the part of the ellipse that lies in it."""
    rows, columns = np.ogrid[:700, :900]
    inside = np.hypot(columns + 0.5 - x, 2 * (rows + 0.5 - y)) < half_width
    pixels = np.random.default_rng(0).integers(60, 90, (1, 3, 700, 900), np.uint8)
    pixels[..., inside] = 220
    return ArrayImagery(pixels), ObjectMask(0, 0, 0, inside)


@pytest.mark.parametrize(("x", "y", "half_width"), [(301, 212, 14), (450, 350, 200), (890, 8, 40)])
def test_a_click_and_a_box_outline_small_large_and_cut_objects(outliner, x, y, half_width):
    imagery, truth = ellipse_on_noise(x, y, half_width)
    box = [x - half_width - 2, y - half_width / 2 - 2, x + half_width + 2, y + half_width / 2 + 2]
    for found in (outliner.at_point(imagery, [x - 3, y + 2]), outliner.in_box(imagery, box)):
        assert iou(truth, found) > 0.85
        height, width = found.pixels.shape
        assert 0 <= found.x <= 900 - width
        assert 0 <= found.y <= 700 - height


def test_a_click_on_bare_ground_outlines_nothing(outliner):
    imagery, _ = ellipse_on_noise(20, 20, 14)
    assert outliner.at_point(imagery, [450, 400]) is None


def test_missing_weights_are_an_error_with_a_way_out(tmp_path):
    with pytest.raises(LearningError, match=r"sam2.* are missing\. Run `tilewise weights"):
        Outliner(weights_folder=tmp_path, device=None)
