"""Arithmetic on windows: (tiles, 4) arrays of x, y, width and height."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Window = tuple[int, int, int, int]

CELL = 1024
"""In pixels. Tiles are sampled by the cell, and features are cached by it."""


def group_by_cell(windows: NDArray[np.int64], size: int) -> dict[tuple[int, int], Rows]:
    """The ascending rows of the windows whose corner lies in each (column, row) of a coarser grid."""
    if len(windows) == 0:
        return {}
    columns, rows = (windows[:, :2] // size).T
    order = np.lexsort((columns, rows))
    starts = np.flatnonzero(np.diff(columns[order]) | np.diff(rows[order])) + 1
    return {(int(columns[group[0]]), int(rows[group[0]])): group for group in np.split(order, starts)}


class Numbering:
    """The tiles of several scenes, numbered through."""

    def __init__(self, counts: Sequence[int]) -> None:
        self.starts = np.cumsum([0, *counts])
        self.scenes = np.repeat(np.arange(len(counts)), counts)
        """(tiles,) the place of each one's scene."""

    def by_scene(self, rows: Rows) -> dict[int, Rows]:
        """From ascending numbers to rows of each scene's own windows, for the scenes that have any."""
        cuts = rows.searchsorted(self.starts)
        return {
            index: rows[cuts[index] : cuts[index + 1]] - self.starts[index]
            for index in np.flatnonzero(np.diff(cuts)).tolist()
        }


class WindowIndex:
    """Finds the windows at a place, in a time that does not grow with their number."""

    def __init__(self, windows: NDArray[np.int64]) -> None:
        self._windows = windows
        self._side = int(windows[:, 2:].max(initial=1))
        self._cell = 4 * self._side
        self._rows = group_by_cell(windows, self._cell)

    def overlapping(self, x: int, y: int, width: int, height: int) -> Rows:
        corners = (x - self._side, y - self._side, width + self._side, height + self._side)
        near = [self._rows[cell] for cell in cells(corners, self._cell) if cell in self._rows]
        rows = np.sort(np.concatenate([np.zeros(0, np.intp), *near]))
        return rows[overlapping(self._windows[rows], x, y, width, height)]


def cells(window: Window, size: int) -> Iterator[tuple[int, int]]:
    """The (column, row) of each cell of a grid that a window reaches."""
    x, y, width, height = window
    return product(
        range(x // size, (x + width - 1) // size + 1), range(y // size, (y + height - 1) // size + 1)
    )


def bounds(windows: NDArray[np.int64], *, multiple: int = 1) -> Window:
    """The smallest window around them all whose sides are a multiple of `multiple`."""
    corner = windows[:, :2].min(axis=0)
    width, height = round_up((windows[:, :2] + windows[:, 2:]).max(axis=0) - corner, multiple)
    return int(corner[0]), int(corner[1]), int(width), int(height)


def widened(window: Window, margin: int, scene_width: int, scene_height: int) -> Window:
    x, y, width, height = window
    left, top = max(x - margin, 0), max(y - margin, 0)
    right, bottom = min(x + width + margin, scene_width), min(y + height + margin, scene_height)
    return left, top, right - left, bottom - top


def round_up(lengths: NDArray[np.int64], multiple: int) -> NDArray[np.int64]:
    return -(-lengths // multiple) * multiple


def overlapping(windows: NDArray[np.int64], x: int, y: int, width: int, height: int) -> Rows:
    """The rows of the windows that share a pixel with the given one."""
    left, top, widths, heights = windows.T
    return np.flatnonzero((left < x + width) & (left + widths > x) & (top < y + height) & (top + heights > y))
