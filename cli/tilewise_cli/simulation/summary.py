"""Learning curves over seeds, and what random needs to match them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from tilewise_cli.simulation.results import CurveRow, OutcomeRow


@dataclass(frozen=True)
class Point:
    labels: int
    mean: float
    lowest: float
    highest: float
    seeds: int


@dataclass(frozen=True)
class Match:
    """Brackets the labels that random needs between two counts at which it was measured."""

    short_at: int | None
    """None if it matched at its first."""
    reached_at: int | None
    """None if it never did."""


def learning_curves(rows: Sequence[CurveRow], measure: str) -> dict[str, list[Point]]:
    values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if (value := getattr(row, measure)) is not None:
            values[row.strategy][row.labels].append(value)
    return {
        strategy: [
            Point(n, fmean(each), min(each), max(each), len(each)) for n, each in sorted(curve.items())
        ]
        for strategy, curve in values.items()
    }


def match(random: Sequence[Point], target: float) -> Match:
    """Where random's mean first reaches the target."""
    short_at = None
    for point in random:
        if point.mean >= target:
            return Match(short_at, point.labels)
        short_at = point.labels
    return Match(short_at, None)


def precision_recall(rows: Sequence[OutcomeRow], strategy: str, labels: int) -> list[tuple[float, float]]:
    """Recall and precision at each threshold that finds something, with the seeds' counts pooled."""
    totals: dict[float, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for row in rows:
        if (row.strategy, row.labels) == (strategy, labels):
            totals[row.logit] += (row.hits, row.false_alarms, row.misses)
    return [
        (hits / (hits + misses), hits / (hits + false_alarms))
        for hits, false_alarms, misses in (totals[logit].tolist() for logit in sorted(totals))
        if hits
    ]
