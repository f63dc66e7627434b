"""Setting what a model found against the labels, by one-to-one matching."""

import math
from collections.abc import Sequence

from tilewise_worker.learning.grid import overlapping
from tilewise_worker.learning.interface import Finding, LabelledScene, ObjectMask, Verdict
from tilewise_worker.learning.objects.masks import Box, anchor, box_iou, boxes, iou

MATCHING_IOU = 0.5


def match(truths: Sequence[ObjectMask], found: Sequence[ObjectMask]) -> dict[int, int]:
    """Pairs each true object with at most one found object of its class. Earlier ones choose first."""
    true_boxes = boxes(truths)
    pairs: dict[int, int] = {}
    for place, (mask, box) in enumerate(zip(found, boxes(found), strict=True)):
        overlaps = [
            (_overlap(truths[row], mask), row)
            for row in overlapping(true_boxes, *box).tolist()
            if row not in pairs and truths[row].class_index == mask.class_index
        ]
        overlap, row = max(overlaps, default=(0, 0))
        if overlap >= MATCHING_IOU:
            pairs[row] = place
    return pairs


def _overlap(truth: ObjectMask, found: ObjectMask) -> float:
    return box_iou(truth, found) if isinstance(truth, Box) else iou(truth, found)


def verdicts(labels: LabelledScene, findings: Sequence[Finding]) -> list[Verdict]:
    """Objects are matched whole, surest first, and each counts in the tile that holds its anchor."""
    truths = [mask for mask in labels.objects if mask.pixels.any()]
    ranked = sorted(findings, key=lambda finding: -finding.margin)
    found = [(finding.mask, finding.margin) for finding in ranked if finding.mask]
    pairs = match(truths, [mask for mask, _ in found])
    matched = set(pairs.values())
    judged = [
        (mask, found[pairs[row]][1] if row in pairs else -math.inf, True) for row, mask in enumerate(truths)
    ]
    judged += [(mask, margin, False) for place, (mask, margin) in enumerate(found) if place not in matched]
    windows = labels.scene.windows[labels.tiles]
    return [
        Verdict(int(labels.tiles[place]), margin, mask, true)
        for mask, margin, true in judged
        for place in overlapping(windows, *anchor(mask), 1, 1)
        if labels.asked[place, mask.class_index]
    ]
