import subprocess
import sys

import numpy as np
import pytest

from tests.learning.drawn import ignore, scene_of
from tilewise_worker.learning.change import rule
from tilewise_worker.learning.errors import LearningError


def flat_pair(width):
    return np.full((2, 3, 10, width), 100, np.uint8)


def suggested(pixels, **settings):
    scene = scene_of(pixels, 10)
    return rule.suggest(scene.imagery, scene.windows, progress=ignore, **settings).tolist()


@pytest.mark.parametrize("block", [20, 1024])
def test_more_than_a_tenth_of_the_pixels_must_differ_by_more_than_a_fiftieth(block, monkeypatch):
    monkeypatch.setattr(rule, "BLOCK", block)
    pixels = flat_pair(40)
    pixels[1, :, :, :10] = 105
    pixels[1, :, 0, 10:30] = 106
    pixels[1, :, 1, 20] = 106
    pixels[1, :, :, 30:] = 94
    assert suggested(pixels) == [False, False, True, True]
    assert suggested(pixels, difference=0.01) == [True, False, True, True]
    assert suggested(pixels, share=0.05) == [False, True, True, True]


def test_colours_of_the_same_grey_do_not_differ():
    pixels = flat_pair(10)
    pixels[1, 0], pixels[1, 1] = 159, 70
    assert suggested(pixels) == [False]


def test_the_share_counts_only_pixels_that_both_dates_have():
    pixels = flat_pair(23)
    pixels[0, :, 2:, :10] = 0
    pixels[1, :, 0, :3] = 200
    pixels[1, :, :, 10:20] = 0
    pixels[1, :, :2, 20:] = 200
    assert suggested(pixels) == [True, False, True]


@pytest.mark.parametrize("settings", [{"difference": 5}, {"share": -0.1}, {"share": float("nan")}])
def test_a_setting_off_the_scale_is_refused(settings):
    with pytest.raises(LearningError, match="from 0 to 1"):
        suggested(flat_pair(10), **settings)


def test_the_rule_does_not_import_torch():
    check = f"import sys, {rule.__name__}; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
