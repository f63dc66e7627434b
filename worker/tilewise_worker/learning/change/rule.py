"""The labelling rule of Ragia and Panagiotopoulou, a source of machine-made labels. It needs no torch."""

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.grid import bounds, group_by_cell
from tilewise_worker.learning.interface import Imagery, Progress

BLOCK = 1024
GREY = np.array([0.299, 0.587, 0.114], np.float32) / 255
"""From RGB in 0 to 255 to grey in 0 to 1, with the weights of ITU-R BT.601."""


def suggest(
    imagery: Imagery,
    windows: NDArray[np.int64],
    *,
    difference: float = 0.02,
    share: float = 0.1,
    progress: Progress,
) -> NDArray[np.bool_]:
    """(tiles,) whether the dates' greys differ by more than `difference` on more than `share` of a tile.

    Pixels that either date lacks are left out of the share, and a tile with none left is unchanged.
    """
    for name, value in (("difference", difference), ("share", share)):
        if not 0 <= value <= 1:
            raise LearningError(f"The rule's {name} is {value}. Choose a number from 0 to 1.")
    changed = np.zeros(len(windows), np.bool_)
    blocks = group_by_cell(windows, BLOCK)
    for done, rows in enumerate(blocks.values()):
        progress(done / len(blocks))
        left, top, width, height = bounds(windows[rows])
        pixels = imagery.read(left, top, width, height)
        before, after = pixels
        seen = pixels.max(axis=1).min(axis=0) > 0
        differs = seen & (np.abs(np.tensordot(GREY, after.astype(np.float32) - before, 1)) > difference)
        for row, (x, y, width, height) in zip(rows, windows[rows] - (left, top, 0, 0), strict=True):
            tile = np.s_[y : y + height, x : x + width]
            changed[row] = differs[tile].sum() / max(seen[tile].sum(), 1) > share
    return changed
