"""Labelled tiles as training examples. No pixel outside a labelled tile is ever read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.grid import overlapping
from tilewise_worker.learning.interface import Imagery, LabelledScene, ObjectMask, Progress
from tilewise_worker.learning.objects.masks import boxes, core, paint, within

CACHE_BYTES = 2**29


@dataclass(frozen=True)
class Example:
    imagery: Imagery
    window: tuple[int, int, int, int]
    asked: NDArray[np.bool_]
    objects: Sequence[ObjectMask]
    """Those of an asked class with a pixel in the tile."""


class Examples:
    def __init__(self, labelled: Sequence[LabelledScene], classes: int, progress: Progress) -> None:
        self.classes = classes
        self.tiles: list[Example] = []
        for done, labels in enumerate(labelled):
            object_boxes = boxes(labels.objects)
            for window, asked in zip(labels.scene.windows[labels.tiles].tolist(), labels.asked, strict=True):
                progress(done / len(labelled))
                near = (labels.objects[row] for row in overlapping(object_boxes, *window))
                inside = [mask for mask in near if asked[mask.class_index] and within(mask, *window).any()]
                if asked.any():
                    self.tiles.append(Example(labels.scene.imagery, tuple(window), asked, inside))
        self.objects = [(row, mask) for row, tile in enumerate(self.tiles) for mask in tile.objects]
        self.areas = np.array([tile.window[2] * tile.window[3] for tile in self.tiles])
        largest = int(self.areas.max(initial=1)) * (4 + 2 * classes)
        self.layers = lru_cache(maxsize=CACHE_BYTES // largest)(self._draw)

    def _draw(self, row: int) -> NDArray[np.uint8]:
        """(4 + 2 × classes, height, width): RGB, ones, then the body and core of each class."""
        tile = self.tiles[row]
        x, y, width, height = tile.window
        maps = np.zeros((1 + 2 * self.classes, height, width), np.bool_)
        maps[0] = True
        for mask in tile.objects:
            paint(maps[1 + 2 * mask.class_index], mask, x, y)
            paint(maps[2 + 2 * mask.class_index], core(mask), x, y)
        return np.concatenate([tile.imagery.read(x, y, width, height)[0], maps.view(np.uint8)])
