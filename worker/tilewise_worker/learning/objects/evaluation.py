"""Counting hits, false alarms and misses by one-to-one matching."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.grid import bounds, group_by_cell, overlapping, widened
from tilewise_worker.learning.interface import Imagery, LabelledScene, ObjectMask, Progress
from tilewise_worker.learning.objects.masks import anchor, boxes, iou

MATCHING_IOU = 0.5
BLOCK = 1024
LEAST_MARGIN, MOST_MARGIN = 64, 384
HIT, FALSE_ALARM, MISS = range(3)

Detector = Callable[[Imagery, int, int, int, int], list[ObjectMask]]
"""Finds the objects in a window: x, y, width and height."""


def match(truths: Sequence[ObjectMask], found: Sequence[ObjectMask]) -> dict[int, int]:
    """Pairs each true object with at most one found object of its class, best overlap first."""
    found_boxes = boxes(found)
    overlaps = [
        (iou(truths[truth], found[other]), truth, int(other))
        for truth, box in enumerate(boxes(truths))
        for other in overlapping(found_boxes, *box)
        if truths[truth].class_index == found[other].class_index
    ]
    pairs: dict[int, int] = {}
    taken = set()
    for overlap, truth, other in sorted(overlaps, reverse=True):
        if overlap >= MATCHING_IOU and truth not in pairs and other not in taken:
            pairs[truth] = other
            taken.add(other)
    return pairs


def count_outcomes(labels: LabelledScene, detect: Detector, progress: Progress) -> NDArray[np.int64]:
    """(labelled tiles, 3). Objects are matched whole, and each counts in the tile that holds its anchor."""
    imagery, windows = labels.scene.imagery, labels.scene.windows[labels.tiles]
    objects = [mask for mask in labels.objects if mask.pixels.any()]
    object_boxes = boxes(objects)
    # Wide enough that an object anchored in a block is seen whole.
    margin = int(np.clip(object_boxes[:, 2:].max(initial=0), LEAST_MARGIN, MOST_MARGIN))
    counts = np.zeros((len(windows), 3), np.int64)
    blocks = group_by_cell(windows, BLOCK).values()
    for done, rows in enumerate(blocks):
        progress(done / len(blocks))
        window = widened(bounds(windows[rows]), margin, imagery.width, imagery.height)
        truths = [objects[row] for row in overlapping(object_boxes, *window)]
        found = detect(imagery, *window)
        pairs = match(truths, found)
        matched = set(pairs.values())
        outcomes = [(mask, HIT if row in pairs else MISS) for row, mask in enumerate(truths)]
        outcomes += [(mask, FALSE_ALARM) for row, mask in enumerate(found) if row not in matched]
        for mask, outcome in outcomes:
            tile = rows[overlapping(windows[rows], *anchor(mask), 1, 1)]
            counts[tile, outcome] += labels.asked[tile, mask.class_index]
    return counts
