import numpy as np
import pytest
from scipy import ndimage

from tilewise_worker.learning.curves import best_threshold, object_outcomes, tile_outcomes
from tilewise_worker.learning.interface import ObjectMask
from tilewise_worker.learning.objects.masks import within


def square(x, y, side=4, class_index=0):
    return ObjectMask(class_index, x, y, np.ones((side, side), bool))


def outcomes_at_zero(logits, objects):
    return object_outcomes(logits, objects, np.zeros(1))[0].tolist()


def test_one_pixel_finds_an_object_and_fragments_on_it_are_not_false_alarms():
    logits = np.full((1, 20, 20), -9, np.float32)
    logits[0, 2, 2] = logits[0, 5, 5] = 1
    assert outcomes_at_zero(logits, [square(2, 2), square(10, 10)]) == [1, 0, 1]


def test_one_component_finds_every_object_that_it_touches():
    assert outcomes_at_zero(np.ones((1, 20, 20), np.float32), [square(2, 2), square(10, 10)]) == [2, 0, 0]


def test_pixels_that_meet_at_a_corner_are_one_false_alarm():
    logits = np.full((1, 20, 20), -9, np.float32)
    logits[0, 0, 0] = logits[0, 1, 1] = logits[0, 19, 19] = 1
    assert outcomes_at_zero(logits, []) == [0, 2, 0]


def test_the_wrong_class_is_a_miss_and_a_false_alarm():
    logits = np.full((2, 20, 20), -9, np.float32)
    logits[0, 2:6, 2:6] = 1
    assert outcomes_at_zero(logits, [square(2, 2, class_index=1)]) == [0, 1, 1]


@pytest.mark.parametrize("seed", range(8))
def test_the_sweep_counts_as_the_definition_does_at_every_threshold(seed):
    rng = np.random.default_rng(seed)
    logits = 12 * ndimage.gaussian_filter(rng.normal(size=(60, 80)), seed / 4 + 0.5).astype(np.float32)
    objects = [square(*rng.integers(0, 54, 2), side=6) for _ in range(5)]
    truths = [within(mask, 0, 0, 80, 60) for mask in objects]
    thresholds, expected = np.arange(-4, 16, 0.5), []
    for threshold in thresholds:
        components, count = ndimage.label(logits > threshold, np.ones((3, 3)))
        hits = sum(components[truth].any() for truth in truths)
        touching = {number for truth in truths for number in components[truth]} - {0}
        expected.append([hits, count - len(touching), 5 - hits])
    assert object_outcomes(logits[None], objects, thresholds).tolist() == expected


def test_tiles_are_counted_at_each_threshold_and_the_best_has_the_highest_f1():
    logits, changed = np.array([-1, 1, 2, 3], np.float32), np.array([False, False, True, True])
    outcomes = tile_outcomes(logits, changed, np.array([-2, 0, 1.5, 2.5, 4]))
    assert outcomes.tolist() == [[2, 2, 0], [2, 1, 0], [2, 0, 0], [1, 0, 1], [0, 0, 2]]
    assert best_threshold(outcomes) == 2
