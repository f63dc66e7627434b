"""The default strategy, and the first rounds of a project that has no model."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.grid import Rows
from tilewise_worker.learning.strategies.herding import herd
from tilewise_worker.learning.strategies.pool import Pick, Pool, picks

SHORTLIST_SHARE = 0.1
SAMPLE = 3000
MOST_HERDED = 8000
"""Bounds the kernel at 256 MB."""
REACH = 0.5
EXPLORE_EVERY = 16


def uncertain_and_varied(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    """Herds the most uncertain tiles; every sixteenth pick looks elsewhere for what the model misses."""
    size = min(int(pool.share(SHORTLIST_SHARE)), MOST_HERDED)
    shortlist = pool.top(pool.scan.uncertainty, max(size, count), rng)
    weights = pool.per_full_tile(pool.scan.uncertainty)
    ranked = picks(_herd_rows(pool, shortlist, count, weights), "The model is unsure here.")

    elsewhere = pool.candidates.copy()
    elsewhere[shortlist] = False
    explored = _typical_rows(replace(pool, candidates=elsewhere), count // EXPLORE_EVERY, rng)
    for place, pick in enumerate(picks(explored, "The model is sure here; this checks that it is right.")):
        ranked.insert((place + 1) * EXPLORE_EVERY - 1, pick)
    return ranked[:count]


def cold_start(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    """Typical tiles that cover the pretrained embeddings, away from those labelled."""
    return picks(_typical_rows(pool, count, rng), "This is typical of ground that has no labels yet.")


def _typical_rows(pool: Pool, count: int, rng: np.random.Generator) -> Rows:
    draws = rng.random(len(pool.candidates), np.float32)
    sample = pool.top(draws, max(SAMPLE, count), rng)
    return _herd_rows(pool, sample, min(count, len(sample)), pool.per_full_tile(np.ones_like(draws)))


def _herd_rows(pool: Pool, rows: Rows, count: int, weights: NDArray[np.float32]) -> Rows:
    """Orders the first `count` of `rows`. Any beyond what can be herded keep their order."""
    if count == 0:
        return rows[:0]
    herded, rest = rows[:MOST_HERDED], rows[MOST_HERDED:]
    order = herd(
        pool.embeddings(herded),
        pool.embeddings(pool.labelled),
        min(count, len(herded)),
        weights=weights[herded],
        fitness=np.nan_to_num(pool.coverage[herded]),
        reach=REACH,
    )
    return np.concatenate([herded[order], rest])[:count]
