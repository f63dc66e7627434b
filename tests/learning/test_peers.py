"""The same inputs give the same scores and picks as in baal and scikit-activeml."""

import numpy as np
import pytest
import torch

from tilewise_worker.learning import dropout
from tilewise_worker.learning.scans import scan_from
from tilewise_worker.learning.strategies import Pool, rank
from tilewise_worker.learning.strategies.geometry import greedy_k_center

baal = pytest.importorskip("baal.active.heuristics")
skactiveml = pytest.importorskip("skactiveml.pool")


def passes_over(*shape):
    """(passes, *shape) probabilities, from sure to doubtful."""
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 4, shape) + rng.normal(size=(dropout.PASSES, *shape)) * rng.uniform(0, 3, shape)
    return torch.tensor(logits, dtype=torch.float32).sigmoid()


def two_classes(passes):
    """(passes, tiles, 2, ...), since both peers take a distribution over classes."""
    return torch.stack([1 - passes.double(), passes.double()], dim=2).numpy()


def ranked(strategy, scores, count):
    """Every score column is `scores`, and the ranking is long enough to pre-select all tiles."""
    tiles = len(scores)
    scan = scan_from(np.tile(scores[:, None], 4), np.zeros((tiles, 8), np.float16))
    pool = Pool(scan, np.ones(tiles, bool), np.zeros(tiles, bool), np.ones(tiles, np.float32), True)
    return [pick.index for pick in rank(strategy, pool, count=tiles, seed=0)[:count]]


def test_the_tile_mean_of_pixel_variances_is_baals():
    passes = passes_over(200, 8, 8)
    order, scores = baal.Variance().get_ranks(np.moveaxis(two_classes(passes), 0, -1))
    ours = dropout.variance(passes).mean(dim=(1, 2)).numpy()
    np.testing.assert_allclose(ours, scores, rtol=1e-5)
    assert ranked("dropout-variance", ours, 20) == order[:20].tolist()


def test_bald_is_baals():
    passes = passes_over(500)
    order, scores = baal.BALD().get_ranks(np.moveaxis(two_classes(passes), 0, -1))
    ours = dropout.bald(passes).numpy()
    np.testing.assert_allclose(ours, scores, atol=5e-6)
    assert ranked("bald", ours, 20) == order[:20].tolist()


def test_bald_is_scikit_activemls():
    passes = passes_over(500)
    (scores,) = skactiveml.batch_bald(two_classes(passes), batch_size=1, random_state=0)
    np.testing.assert_allclose(dropout.bald(passes).numpy(), scores, atol=5e-6)


def test_greedy_k_center_picks_as_scikit_activeml_does():
    points = np.random.default_rng(0).standard_normal((2000, 128), np.float32)
    answers = np.where(np.arange(2000) < 50, 0, np.nan)
    expected, _ = skactiveml.k_greedy_center(points, answers, batch_size=100, random_state=0)
    assert greedy_k_center(points[50:], points[:50], 100) == (expected - 50).tolist()
