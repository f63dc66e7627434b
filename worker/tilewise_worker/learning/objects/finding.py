"""The whole objects that reach into some tiles, reading little beyond them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.grid import (
    Rows,
    Window,
    WindowIndex,
    bounds,
    cells,
    group_by_cell,
    overlapping,
    widened,
)
from tilewise_worker.learning.interface import Finding, Imagery, ObjectMask, Progress, Scene
from tilewise_worker.learning.objects.instances import Candidate
from tilewise_worker.learning.objects.masks import anchor, area, boxes, shared_area, within

BLOCK = 1024
CONTEXT = 64
"""Pixels read around a tile at first. An object that runs out of them is read again with more."""
MOST_CONTEXT = 1024
RIM = 8
"""An object this near to a window's edge may go on beyond it."""
_CELL = 128

Detector = Callable[[Imagery, int, int, int, int], list[Candidate]]
"""Finds the candidates in a window: x, y, width and height."""


def search(scene: Scene, rows: Rows, detect: Detector, progress: Progress) -> list[Finding]:
    """Every candidate with a pixel in one of the tiles, once, whatever its margin."""
    return [finding for _, found in search_blocks(scene, rows, detect, progress) for finding in found]


def search_blocks(
    scene: Scene, rows: Rows, detect: Detector, progress: Progress, *, context: int = CONTEXT
) -> Iterator[tuple[Window, list[Finding]]]:
    """The same, for a few tiles at a time. The last window given to `detect` holds the one around them."""
    index, earlier = WindowIndex(scene.windows), _Masks()
    groups = list(_read_together(scene, rows, context))
    for done, group in enumerate(groups):
        progress(done / len(groups))
        candidates = _whole_candidates(scene.imagery, scene.windows[group], detect, context)
        fresh = [each for each in candidates if not earlier.include(each.mask)]
        earlier.add([each.mask for each in fresh])
        found = [Finding(_tile_of(each, scene.windows, index), each.margin, each.mask) for each in fresh]
        yield bounds(scene.windows[group]), found


class _Masks:
    """By place, so that a large scene's last block costs no more than its first."""

    def __init__(self) -> None:
        self._by_cell: dict[tuple[int, int], list[ObjectMask]] = defaultdict(list)

    def add(self, masks: Sequence[ObjectMask]) -> None:
        for mask in masks:
            for cell in cells(_box(mask), _CELL):
                self._by_cell[cell].append(mask)

    def include(self, mask: ObjectMask) -> bool:
        """Two windows that see the same object may outline it a little differently."""
        return any(
            other.class_index == mask.class_index
            and 2 * shared_area(mask, other) > min(area(mask), area(other))
            for cell in cells(_box(mask), _CELL)
            for other in self._by_cell.get(cell, ())
        )


def _box(mask: ObjectMask) -> Window:
    return mask.x, mask.y, mask.pixels.shape[1], mask.pixels.shape[0]


def _read_together(scene: Scene, rows: Rows, context: int) -> Iterator[Rows]:
    """The tiles of a block share one window, unless they lie so far apart that it would be more to read."""

    def cost(group: Rows) -> int:
        window = widened(bounds(scene.windows[group]), context, scene.imagery.width, scene.imagery.height)
        return window[2] * window[3]

    for places in group_by_cell(scene.windows[rows], BLOCK).values():
        alone = list(rows[places, None])
        yield from [rows[places]] if cost(rows[places]) <= sum(map(cost, alone)) else alone


def _whole_candidates(
    imagery: Imagery, tiles: NDArray[np.int64], detect: Detector, context: int
) -> list[Candidate]:
    size = imagery.width, imagery.height
    window = widened(bounds(tiles), context, *size)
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


def _tile_of(candidate: Candidate, windows: NDArray[np.int64], index: WindowIndex) -> int:
    """The tile that holds its anchor; if that one was left out for lack of data, another that it reaches."""
    if len(holders := index.overlapping(*anchor(candidate.mask), 1, 1)):
        return int(holders[0])
    near = index.overlapping(*_box(candidate.mask))
    return int(near[_tiles_reached(candidate, windows[near])[0]])
