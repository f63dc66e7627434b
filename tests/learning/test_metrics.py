import numpy as np
import pytest

from tilewise_worker.learning.metrics import Score, clearly_worse, f1_interval, precision_recall, score

HIT, FALSE_ALARM, MISS, NOTHING = [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]


def test_counts_are_pooled_over_tiles():
    assert score(np.array([[4, 2, 1], [2, 0, 3]])) == Score(precision=0.75, recall=0.6, f1=2 / 3)


def test_f1_is_unknown_without_a_positive_label():
    assert score(np.array([FALSE_ALARM])) == Score(precision=0, recall=None, f1=None)
    assert score(np.zeros((0, 3), np.int64)).f1 is None


def test_finding_nothing_scores_zero():
    assert score(np.array([MISS])) == Score(precision=None, recall=0, f1=0)


@pytest.mark.parametrize(
    ("candidate", "live", "worse"),
    [
        ([MISS] * 10 + [HIT] * 40, [HIT] * 50, True),
        ([HIT] * 50, [MISS] * 10 + [HIT] * 40, False),
        ([MISS] + [HIT] * 49, [HIT] * 50, False),
        ([HIT, MISS] * 25, [HIT, MISS] * 25, False),
        ([FALSE_ALARM] * 20 + [HIT] * 20, [NOTHING] * 20 + [HIT] * 20, True),
        ([], [], False),
    ],
)
def test_only_a_consistent_loss_is_clearly_worse(candidate, live, worse):
    assert clearly_worse(np.array(candidate), np.array(live), seed=0) is worse


def test_the_comparison_is_paired():
    live = np.array([HIT] * 50 + [MISS] * 50)
    same_tiles_lost = np.array([HIT] * 44 + [MISS] * 56)
    assert clearly_worse(same_tiles_lost, live, seed=0)
    assert not clearly_worse(same_tiles_lost[::-1], live, seed=0)


def test_models_are_compared_only_on_the_same_tiles():
    with pytest.raises(ValueError, match="same tiles"):
        clearly_worse(np.array([HIT]), np.array([HIT, HIT]), seed=0)


def test_the_interval_holds_f1_and_narrows_with_more_tiles():
    counts = np.array([HIT] * 8 + [FALSE_ALARM, MISS] * 2 + [NOTHING] * 20)
    (low, high), (lower_many, higher_many) = (f1_interval(np.tile(counts, (n, 1)), seed=0) for n in (1, 100))

    assert low < lower_many < 0.8 < higher_many < high
    assert higher_many - lower_many == pytest.approx((high - low) / 10, rel=0.25)


def test_precision_and_recall_follow_the_threshold_with_ties_together_and_weights_counted():
    margins = np.array([3, 1, 1, -2, -np.inf])
    true, weights = np.array([True, True, False, True, True]), np.array([1, 1, 2, 1, 1.0])

    assert precision_recall(margins, true=true, weights=weights).tolist() == [
        [1, 0.25],
        [0.5, 0.5],
        [0.6, 0.75],
    ]
    assert precision_recall(margins, true=true & False, weights=weights).tolist() == []
