from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tilewise_worker.learning.strategies import robust
from tilewise_worker.learning.strategies.geometry import greedy_k_center
from tilewise_worker.learning.strategies.robust import robust_k_center


def drawn(seed, *, points, centres, dimensions=3):
    """Whole numbers, so that distances are exact and some tie."""
    both = np.random.default_rng(seed).integers(0, 30, (points + centres, dimensions)).astype(np.float32)
    return both[:points], both[points:]


def radius(points, centres, chosen, outliers):
    return np.sort(cdist(points, np.vstack([centres, points[list(chosen)]])).min(axis=1))[-1 - outliers]


@pytest.mark.parametrize("seed", range(36))
def test_the_radius_is_the_least_that_brute_force_finds(seed):
    points, centres = drawn(seed, points=14, centres=seed % 4)
    count, outliers = 2 + seed // 12, seed % 3
    chosen = robust_k_center(points, centres, count, outliers=outliers, seconds=60)
    least = min(radius(points, centres, each, outliers) for each in combinations(range(14), count))
    assert len(set(chosen)) == count
    assert radius(points, centres, chosen, outliers) == least


def test_an_outlier_does_not_use_up_a_pick():
    points = np.array([[10], [11], [12], [100]], np.float32)
    centres = np.zeros((1, 1), np.float32)
    assert greedy_k_center(points, centres, 1) == [3]
    assert robust_k_center(points, centres, 1, outliers=1, seconds=60) == [1]


def test_with_no_time_the_answer_is_the_greedy_one():
    points, centres = drawn(0, points=200, centres=5)
    assert robust_k_center(points, centres, 9, outliers=1, seconds=0) == greedy_k_center(points, centres, 9)


@pytest.mark.parametrize("seconds", [0.002, 0.02, 0.2])
@pytest.mark.parametrize("most_pairs", [100, 6000, 10**6])
def test_no_limit_makes_it_worse_than_greedy(seconds, most_pairs, monkeypatch):
    monkeypatch.setattr(robust, "MOST_PAIRS", most_pairs)
    monkeypatch.setattr(robust, "DISTANCES_AT_ONCE", 1)
    points, centres = drawn(1, points=400, centres=5)
    chosen = robust_k_center(points, centres, 20, outliers=2, seconds=seconds)
    assert len(set(chosen)) == 20
    assert radius(points, centres, chosen, 2) <= radius(
        points, centres, greedy_k_center(points, centres, 20), 2
    )


def test_a_case_too_large_for_the_solver_still_beats_greedy(monkeypatch):
    monkeypatch.setattr(robust, "MOST_SOLVED_PAIRS", 0)
    points, centres = drawn(2, points=1000, centres=5, dimensions=8)
    chosen = robust_k_center(points, centres, 20, outliers=1, seconds=60)
    assert radius(points, centres, chosen, 1) < radius(
        points, centres, greedy_k_center(points, centres, 20), 1
    )
