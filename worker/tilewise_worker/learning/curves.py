"""Outcomes over a range of thresholds: the object metric of Goupilleau et al., and its like for tiles."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from tilewise_worker.learning.interface import Finding, ObjectMask
from tilewise_worker.learning.metrics import f1

OBJECT_THRESHOLDS = np.arange(-4, 12.1, 0.25)
"""Logits above the model's own threshold, as margins are."""
TILE_THRESHOLDS = np.arange(-12, 12.1, 0.25)

Outcomes = NDArray[np.int64]
"""(thresholds, 3): hits, false alarms and misses. Those of several scenes add up."""


def painted(findings: Sequence[Finding], shape: tuple[int, int, int]) -> NDArray[np.float32]:
    """(classes, height, width) with each object's margin on its pixels, so a threshold keeps it whole."""
    margins = np.full(shape, -np.inf, np.float32)
    for finding in findings:
        if finding.mask:
            margins[_pixels(finding.mask)] = finding.margin
    return margins


def object_outcomes(
    logits: NDArray[np.float32],
    objects: Sequence[ObjectMask],
    thresholds: NDArray[np.float64] = OBJECT_THRESHOLDS,
) -> Outcomes:
    """An object is a hit if the prediction touches it; a component that touches none is a false alarm.

    Takes one scene's (classes, height, width) logits, its objects, and ascending thresholds.
    """
    truth = np.zeros(logits.shape, np.bool_)
    peaks = []
    for mask in objects:
        pixels = _pixels(mask)
        truth[pixels] = True
        peaks.append(logits[pixels].max(initial=-np.inf))
    hits = _count_above(np.array(peaks), thresholds)
    false_alarms = sum(_false_alarms(*maps, thresholds) for maps in zip(logits, truth, strict=True))
    return np.column_stack([hits, false_alarms, len(objects) - hits])


def tile_outcomes(
    logits: NDArray[np.float32], changed: NDArray[np.bool_], thresholds: NDArray[np.float64] = TILE_THRESHOLDS
) -> Outcomes:
    """Takes (tiles,) logits and answers."""
    hits = _count_above(logits[changed], thresholds)
    return np.column_stack([hits, _count_above(logits[~changed], thresholds), changed.sum() - hits])


def best_threshold(outcomes: Outcomes) -> int:
    """The row with the best F1."""
    return int(f1(outcomes).argmax())


def _pixels(mask: ObjectMask) -> tuple[int, NDArray[np.intp], NDArray[np.intp]]:
    rows, columns = np.nonzero(mask.pixels)
    return mask.class_index, mask.y + rows, mask.x + columns


def _count_above(values: NDArray[np.floating], thresholds: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.array([np.count_nonzero(values > threshold) for threshold in thresholds], np.int64)


def _false_alarms(
    logits: NDArray[np.float32], truth: NDArray[np.bool_], thresholds: NDArray[np.float64]
) -> NDArray[np.int64]:
    counts = np.zeros(len(thresholds), np.int64)
    for row, threshold in enumerate(thresholds.tolist()):
        above = logits > threshold
        if not (above & ~truth).any():
            break
        # The prediction only shrinks, so most of the scene is soon gone.
        rows, columns = _occupied(above.any(axis=1)), _occupied(above.any(axis=0))
        logits, truth, above = (each[rows].compress(columns, axis=1) for each in (logits, truth, above))
        components, count = ndimage.label(above, np.ones((3, 3)))
        counts[row] = count - np.count_nonzero(np.bincount(components[truth & above]))
    return counts


def _occupied(lines: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The lines that hold something, and an empty one after each run to keep components apart."""
    return lines | np.roll(lines, 1)
