"""Scores and comparisons from per-tile counts of true positives, false positives and misses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
CONFIDENCE = 0.95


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
    tiles = len(live_counts)
    if tiles == 0:
        return False
    # Most tiles have the same counts, so drawing how often each distinct row occurs is far cheaper.
    rows, occurrences = np.unique(np.hstack([candidate_counts, live_counts]), axis=0, return_counts=True)
    totals = np.random.default_rng(seed).multinomial(tiles, occurrences / tiles, size=RESAMPLES) @ rows
    return bool(np.mean(f1(totals[:, :3]) < f1(totals[:, 3:])) >= CONFIDENCE)


def f1(totals: NDArray[np.int64]) -> NDArray[np.float64]:
    """Of (3,) or (rows, 3) counts; zero where all three are."""
    hits, false_alarms, misses = totals.T
    return np.asarray(2 * hits / np.maximum(2 * hits + false_alarms + misses, 1))
