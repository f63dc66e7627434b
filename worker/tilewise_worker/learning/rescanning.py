"""Which tiles to scan next, since no round can wait for a scan of a large pool."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.grid import CELL, Rows
from tilewise_worker.learning.interface import Scan
from tilewise_worker.learning.strategies import Pool

LEAD_SHARE = 0.75
FIRST_MODEL_ALLOWANCE = 4
"""It has no leads to follow."""
SCANNED_TO_A_PICK = 4
SWEEPS = (1 / 64, 1 / 16, 1 / 4)
"""The shares of the pool that have been scanned after each sweep but the last."""
LEAST_SHARED_COST = 0.25

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Known:
    """What scans have told of the pool. An earlier model's scores only say where to look again."""

    scan: Scan
    scanned_by: NDArray[np.int32]
    """(tiles,) the model's number: 0 for an untrained network, and negative for none."""
    fresh: Mask
    """Scanned by the live model. The other tiles' embeddings mean nothing."""
    coverage: NDArray[np.float32]
    cells: NDArray[np.intp]

    def turns(self, costs: NDArray[np.float64]) -> NDArray[np.float64]:
        """(tiles,) lowest for those with no scores that are cheap to scan again, then by when last scored."""
        new_cost = costs[self.scanned_by < 0].max(initial=0)
        is_cheap = (self.scanned_by == 0) & (costs < new_cost / 2)
        return np.where(is_cheap, -1.0, self.scanned_by.clip(min=0))

    def pool(self, candidates: Mask, labelled: Mask, *, batch: int, scanned_only: bool) -> Pool:
        return Pool(
            self.scan,
            candidates & self.fresh if scanned_only else candidates,
            labelled & self.fresh,
            self.coverage,
            has_model=bool(self.scan.response[self.fresh].any()),
            batch=batch,
            drawn_from=int(np.count_nonzero(self.scan.response[candidates])),
        )


def number_cells(scenes: NDArray[np.intp], windows: NDArray[np.int64]) -> NDArray[np.intp]:
    """Takes each tile's scene and window. Numbers run scene by scene, and row by row."""
    columns, rows = (windows[:, :2] // CELL).T
    return np.unique(scenes << 40 | rows << 20 | columns, return_inverse=True)[1]


def before_ranking(
    known: Known,
    costs: NDArray[np.float64],
    *,
    candidates: Mask,
    labelled: Mask,
    others: Mask,
    picks: int,
    is_trained: bool,
    seed: int,
) -> Rows:
    """The labelled tiles; then, within the allowance, the best leads and the tiles unseen for longest.

    `costs` are shares of the allowance. `others` cannot be picked, so they come last.
    """
    missing = SCANNED_TO_A_PICK * picks - np.count_nonzero(candidates & known.fresh)
    dearest = costs.max(initial=0)
    allowance = max(1.0, missing * dearest)
    leads = _affordable(_by_promise(known, candidates & ~known.fresh), costs, LEAD_SHARE * allowance)
    if len(leads):
        allowance = max((1 - LEAD_SHARE) * allowance, (missing - len(leads)) * dearest)
    elif is_trained and not known.scan.response.any():
        allowance = max(allowance, FIRST_MODEL_ALLOWANCE)

    rest = np.setdiff1d(np.flatnonzero((candidates | others) & ~known.fresh), leads, assume_unique=True)
    draws = np.random.default_rng(seed).random(len(known.cells))[known.cells[rest]]
    rest = rest[np.lexsort((draws, known.turns(costs)[rest], ~candidates[rest]))]
    chosen = np.flatnonzero(labelled & ~known.fresh), leads, _affordable(rest, costs, allowance)
    return np.unique(np.concatenate(chosen))


def between_rankings(
    known: Known, costs: NDArray[np.float64], *, wanted: Mask, allowance: float, part: int = 0, parts: int = 1
) -> Rows:
    """The next of the tiles unseen for longest. Workers share them by each starting at its own `part`.

    Each sweep goes scene by scene, so that a scene is fetched only a few times, and yet what has been
    scanned is always spread over the whole pool.
    """
    rows = np.flatnonzero(wanted & ~known.fresh)
    sweeps = np.searchsorted(SWEEPS, np.random.default_rng(0).random(len(known.cells)))[known.cells]
    for order in (known.turns(costs), sweeps):
        rows = rows[order[rows] == order[rows].min(initial=2**31 - 1)]
    rows = rows[np.argsort(known.cells[rows], kind="stable")]
    if len(rows) >= parts and costs[rows].sum() > LEAST_SHARED_COST:
        rows = np.array_split(rows, parts)[part]
    return np.sort(_affordable(rows, costs, allowance))


def _by_promise(known: Known, among: Mask) -> Rows:
    """By the better of their places in doubt and in response, which between them serve every strategy."""
    rows = np.flatnonzero(among & (known.scan.response > 0))
    places = [
        np.argsort(np.argsort(-means[rows] * known.coverage[rows]))
        for means in (known.scan.uncertainty, known.scan.response)
    ]
    return rows[np.argsort(np.minimum(*places), kind="stable")]


def _affordable(rows: Rows, costs: NDArray[np.float64], allowance: float) -> Rows:
    """The first rows, up to and with the one that uses up the allowance."""
    return rows[: costs[rows].cumsum().searchsorted(allowance) + 1]
