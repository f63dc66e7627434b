"""How far two answers agree, as pure functions."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import shapely
from shapely import MultiPolygon

from tilewise.labelling.objects import overlap

MATCHING_IOU = 0.5


class Shape(Protocol):
    @property
    def class_name(self) -> str: ...

    @property
    def outline(self) -> MultiPolygon: ...

    @property
    def is_box(self) -> bool: ...


class Counts(NamedTuple):
    """Objects in one tile; for change, 1 if it changed."""

    in_first: int
    in_second: int
    in_both: int

    @property
    def agreed(self) -> bool:
        return self.in_first == self.in_second == self.in_both


class Matching(NamedTuple):
    """Places in the two lists."""

    pairs: list[tuple[int, int]]
    only_first: list[int]
    only_second: list[int]

    @property
    def counts(self) -> Counts:
        both = len(self.pairs)
        return Counts(both + len(self.only_first), both + len(self.only_second), both)


def match(first: Sequence[Shape], second: Sequence[Shape], *, bounds: Sequence[float]) -> Matching:
    """Whole objects of one class pair off, best overlap first.

    Only those with their centre within the bounds count, so a wing tip from next door is no disagreement.
    """
    near = shapely.STRtree([one.outline for one in second]).query(
        np.array([one.outline for one in first], dtype=object)
    )
    overlaps = sorted((-_iou(first[ours], second[theirs]), ours, theirs) for ours, theirs in near.T.tolist())
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for negated, ours, theirs in overlaps:
        if -negated >= MATCHING_IOU and ours not in pairs and theirs not in taken:
            pairs[ours] = theirs
            taken.add(theirs)
    in_first, in_second = _centred_in(first, bounds), _centred_in(second, bounds)
    return Matching(
        [(ours, theirs) for ours, theirs in pairs.items() if ours in in_first or theirs in in_second],
        sorted(in_first - pairs.keys()),
        sorted(in_second - taken),
    )


def kappa(tiles: Sequence[Counts]) -> float | None:
    """Agreement beyond chance on whether a tile holds anything (Cohen, 1960)."""
    if not tiles:
        return None
    first, second = (np.array(tiles)[:, :2] > 0).T
    observed = (first == second).mean()
    by_chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return float((observed - by_chance) / (1 - by_chance)) if by_chance < 1 else None


def f1(tiles: Sequence[Counts]) -> float | None:
    """The same whichever answer is taken for the truth."""
    drawn = sum(tile.in_first + tile.in_second for tile in tiles)
    return 2 * sum(tile.in_both for tile in tiles) / drawn if drawn else None


def _iou(first: Shape, second: Shape) -> float:
    if first.class_name != second.class_name:
        return 0
    as_boxes = first.is_box or second.is_box
    ours, theirs = (one.outline.envelope if as_boxes else one.outline for one in (first, second))
    shared = overlap(ours, theirs) * min(ours.area, theirs.area)
    return round(float(shared / (ours.area + theirs.area - shared)), 9)


def _centred_in(shapes: Sequence[Shape], bounds: Sequence[float]) -> set[int]:
    left, top, right, bottom = bounds
    centres = enumerate(one.outline.centroid for one in shapes)
    return {place for place, centre in centres if left <= centre.x < right and top <= centre.y < bottom}
