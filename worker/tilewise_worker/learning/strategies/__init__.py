"""Strategies: functions from a scan to a ranked list of tiles. None of this imports torch."""

from collections.abc import Mapping

import numpy as np

from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.strategies import auto, published
from tilewise_worker.learning.strategies.pool import Pick, Pool, Strategy

__all__ = ["STRATEGIES", "Pick", "Pool", "Strategy", "needs_scan", "rank"]

STRATEGIES: Mapping[str, Strategy] = {
    "auto": auto.uncertain_and_varied,
    "dropout-variance": published.dropout_variance,
    "core-set": published.core_set,
    "k-center": published.k_center,
    "bald": published.bald,
    "random": published.random,
    "random-preselected": published.random_preselected,
}


def needs_scan(strategy: str) -> bool:
    """If not, the strategy never reads `Pool.scan`."""
    return strategy != "random"


def rank(strategy: str, pool: Pool, *, count: int, seed: int) -> list[Pick]:
    """The best `count` candidates, or all if there are fewer. Every prefix is itself a good batch."""
    if strategy not in STRATEGIES:
        raise LearningError(f"There is no strategy called {strategy!r}. Choose from {', '.join(STRATEGIES)}.")
    count = min(count, int(pool.candidates.sum()))
    if count <= 0:
        return []
    choose = STRATEGIES[strategy] if pool.has_model or not needs_scan(strategy) else auto.cold_start
    return choose(pool, count, np.random.default_rng(seed))
