"""What a strategy chooses from, and the ways of narrowing it that strategies share."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.grid import Rows
from tilewise_worker.learning.interface import Scan

PRESELECTED_SHARE = 0.05


@dataclass(frozen=True)
class Pool:
    """All the pool tiles of a project. A skipped tile is neither a candidate nor labelled."""

    scan: Scan
    candidates: NDArray[np.bool_]
    labelled: NDArray[np.bool_]
    coverage: NDArray[np.float32]
    """(tiles,) the share of a full tile that holds data."""
    has_model: bool
    batch: int | None = None
    """How many tiles of a ranking make the round, for a strategy that picks them jointly. By default, all."""
    drawn_from: int = 0
    """How many tiles the candidates are the most promising of, where only those were scanned again."""

    def share(self, fraction: float) -> float:
        """How many candidates make up the best such fraction of the pool, but no more than half of them."""
        candidates = int(self.candidates.sum())
        return max(fraction * candidates, min(fraction * self.drawn_from, candidates / 2))

    def embeddings(self, rows: Rows | NDArray[np.bool_]) -> NDArray[np.float32]:
        return _finite(self.scan.embedding[rows])

    def per_full_tile(self, means: NDArray[np.float32]) -> NDArray[np.float32]:
        """Discounts a tile's mean score by its missing area: a sliver costs a whole label."""
        return _finite(means) * _finite(self.coverage)

    def top(self, means: NDArray[np.float32], count: int, rng: np.random.Generator) -> Rows:
        """The highest-scoring candidates, best first. Ties go to the fuller tile, then to chance."""
        rows = rng.permutation(np.flatnonzero(self.candidates))
        return rows[np.lexsort((-self.coverage[rows], -self.per_full_tile(means)[rows]))[:count]]

    def preselect(self, count: int, rng: np.random.Generator) -> Rows:
        """The top 5% of candidates by mean response (Goupilleau et al.), but at least `count`."""
        return self.top(self.scan.response, max(count, math.ceil(self.share(PRESELECTED_SHARE))), rng)


@dataclass(frozen=True)
class Pick:
    index: int
    """A row of the pool."""
    reason: str
    """Shown to the analyst."""


Strategy = Callable[[Pool, int, np.random.Generator], list[Pick]]
"""Ranks exactly the given number of candidates; there are at least that many."""


def picks(rows: Iterable[int], reason: str) -> list[Pick]:
    return [Pick(int(row), reason) for row in rows]


def _finite(values: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.nan_to_num(values.astype(np.float32), copy=False, nan=0, posinf=0, neginf=0)
