"""Scores and comparisons from per-tile counts of true positives, false positives and misses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
CONFIDENCE = 0.95
CURVE_POINTS = 200


@dataclass(frozen=True)
class Score:
    precision: float | None
    """None when the model found nothing."""
    recall: float | None
    """None when the labels hold no positive."""
    f1: float | None
    """None when the labels hold no positive."""


def score(counts: NDArray[np.int64]) -> Score:
    """Precision, recall and F1 of (tiles, 3) counts, pooled over the tiles."""
    totals = counts.reshape(-1, 3).sum(axis=0)
    hits, false_alarms, misses = (int(total) for total in totals)
    return Score(
        precision=hits / (hits + false_alarms) if hits + false_alarms else None,
        recall=hits / (hits + misses) if hits + misses else None,
        f1=float(f1(totals)) if hits + misses else None,
    )


def clearly_worse(candidate_counts: NDArray[np.int64], live_counts: NDArray[np.int64], *, seed: int) -> bool:
    """Whether the candidate's F1 is below the live model's in 95% of paired resamples of the tiles.

    Both take (tiles, 3) counts for the same tiles in the same order.
    """
    if candidate_counts.shape != live_counts.shape:
        raise ValueError("Models can be compared only on the same tiles.")
    if len(live_counts) == 0:
        return False
    totals = _resampled_totals(np.hstack([candidate_counts, live_counts]), seed)
    return bool(np.mean(f1(totals[:, :3]) < f1(totals[:, 3:])) >= CONFIDENCE)


def f1_interval(counts: NDArray[np.int64], *, seed: int) -> tuple[float, float]:
    """Where F1 lies in the middle 90% of resamples of (tiles, 3) counts that hold anything."""
    totals = _resampled_totals(counts, seed)
    low, high = np.quantile(f1(totals[totals.any(axis=1)]), [1 - CONFIDENCE, CONFIDENCE])
    return float(low), float(high)


def precision_recall(
    margins: NDArray[np.float64], *, true: NDArray[np.bool_], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """(points, 2) as the threshold falls through the margins of verdicts. Empty if none is true."""
    if not true.any():
        return np.zeros((0, 2))
    order = np.argsort(-margins, kind="stable")[: np.count_nonzero(margins > -np.inf)]
    found, hits = np.cumsum(weights[order]), np.cumsum((weights * true)[order])
    last_of_ties = np.diff(margins[order], append=-np.inf) < 0
    points = np.column_stack([hits / found, hits / weights[true].sum()])[last_of_ties]
    # Spread over recall, since most verdicts are negatives that come after the last hit.
    steps = np.floor(points[:, 1] * CURVE_POINTS)
    return np.asarray(points[np.unique(steps, return_index=True)[1]])


def _resampled_totals(counts: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    # Most tiles have the same counts, so drawing how often each distinct row occurs is far cheaper.
    rows, occurrences = np.unique(counts, axis=0, return_counts=True)
    draws = np.random.default_rng(seed).multinomial(len(counts), occurrences / len(counts), size=RESAMPLES)
    return np.asarray(draws @ rows)


def f1(totals: NDArray[np.int64]) -> NDArray[np.float64]:
    """Of (3,) or (rows, 3) counts; zero where all three are."""
    hits, false_alarms, misses = totals.T
    return np.asarray(2 * hits / np.maximum(2 * hits + false_alarms + misses, 1))
