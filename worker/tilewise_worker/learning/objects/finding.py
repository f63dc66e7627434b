"""The whole objects that reach into some tiles, reading little beyond them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.grid import Rows, Window, bounds, group_by_cell, overlapping, widened
from tilewise_worker.learning.interface import Finding, Imagery, Progress, Scene
from tilewise_worker.learning.objects.instances import Candidate
from tilewise_worker.learning.objects.masks import anchor, area, boxes, shared_area, within

BLOCK = 1024
CONTEXT = 64
"""Pixels read around a tile at first. An object that runs out of them is read again with more."""
MOST_CONTEXT = 1024
RIM = 8
"""An object this near to a window's edge may go on beyond it."""

Detector = Callable[[Imagery, int, int, int, int], list[Candidate]]
"""Finds the candidates in a window: x, y, width and height."""


def search(scene: Scene, rows: Rows, detect: Detector, progress: Progress) -> list[Finding]:
    """Every candidate with a pixel in one of the tiles, once, whatever its margin."""
    found: list[Candidate] = []
    found_boxes = boxes([])
    groups = list(_read_together(scene, rows))
    for done, group in enumerate(groups):
        progress(done / len(groups))
        fresh = [
            candidate
            for candidate in _whole_candidates(scene.imagery, scene.windows[group], detect)
            if not _is_among(candidate, found, found_boxes)
        ]
        found += fresh
        found_boxes = np.concatenate([found_boxes, boxes([candidate.mask for candidate in fresh])])
    return [Finding(_tile_of(each, scene.windows), each.margin, each.mask) for each in found]


def _read_together(scene: Scene, rows: Rows) -> Iterator[Rows]:
    """The tiles of a block share one window, unless they lie so far apart that it would be more to read."""

    def cost(group: Rows) -> int:
        window = widened(bounds(scene.windows[group]), CONTEXT, scene.imagery.width, scene.imagery.height)
        return window[2] * window[3]

    for places in group_by_cell(scene.windows[rows], BLOCK).values():
        alone = list(rows[places, None])
        yield from [rows[places]] if cost(rows[places]) <= sum(map(cost, alone)) else alone


def _whole_candidates(imagery: Imagery, tiles: NDArray[np.int64], detect: Detector) -> list[Candidate]:
    size = imagery.width, imagery.height
    window, context = widened(bounds(tiles), CONTEXT, *size), CONTEXT
    while True:
        inside = [each for each in detect(imagery, *window) if len(_tiles_reached(each, tiles))]
        sure = boxes([each.mask for each in inside if each.margin > 0]).tolist()
        cut = [box for box in sure if not _holds(window, widened(box, RIM, *size))]
        if not cut or context >= MOST_CONTEXT:
            return inside
        window = bounds(np.array([window, *(widened(box, context, *size) for box in cut)]))
        context *= 2


def _holds(window: Window, other: Window) -> bool:
    return bounds(np.array([window, other])) == window


def _tiles_reached(candidate: Candidate, windows: NDArray[np.int64]) -> list[int]:
    near = overlapping(windows, *boxes([candidate.mask])[0]).tolist()
    return [row for row in near if within(candidate.mask, *windows[row]).any()]


def _is_among(candidate: Candidate, others: Sequence[Candidate], other_boxes: NDArray[np.int64]) -> bool:
    """Two windows that see the same object may outline it a little differently."""
    mask = candidate.mask
    near = (others[row].mask for row in overlapping(other_boxes, *boxes([mask])[0]))
    return any(
        other.class_index == mask.class_index and 2 * shared_area(mask, other) > min(area(mask), area(other))
        for other in near
    )


def _tile_of(candidate: Candidate, windows: NDArray[np.int64]) -> int:
    """The tile that holds its anchor; if that one was left out for lack of data, another that it reaches."""
    holders = overlapping(windows, *anchor(candidate.mask), 1, 1).tolist()
    return int((holders or _tiles_reached(candidate, windows))[0])
