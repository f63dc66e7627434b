"""Labelled tiles as training examples. No pixel outside a labelled tile is ever read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray

from tilewise_worker.learning.grid import overlapping
from tilewise_worker.learning.interface import Imagery, LabelledScene, ObjectMask, Progress
from tilewise_worker.learning.objects.masks import Box, area, boxes, core, paint, within
from tilewise_worker.learning.objects.network import shrunk

CACHE_BYTES = 2**29
SMALL = 0.1
"""The quantile of a class's labelled areas that counts as a small object."""
LEAST_AREA_TO_SHRINK = {2: 16**2, 4: 96**2}
"""For each factor, in scene pixels."""


@dataclass(frozen=True)
class Example:
    imagery: Imagery
    window: tuple[int, int, int, int]
    asked: NDArray[np.bool_]
    objects: Sequence[ObjectMask]
    """Those of an asked class with a pixel in the tile."""


class Examples:
    def __init__(
        self,
        labelled: Sequence[LabelledScene],
        classes: int,
        *,
        most_shrink: int,
        cores: bool,
        progress: Progress,
    ) -> None:
        self.classes = classes
        self._cores = cores
        self.tiles: list[Example] = []
        for done, labels in enumerate(labelled):
            object_boxes = boxes(labels.objects)
            for window, asked in zip(labels.scene.windows[labels.tiles].tolist(), labels.asked, strict=True):
                progress(done / len(labelled))
                near = (labels.objects[row] for row in overlapping(object_boxes, *window))
                held = [mask for mask in near if within(mask, *window).any()]
                # What is in a box is neither object nor background, so the tile is silent on its class.
                asked = asked & ~np.isin(
                    range(classes), [one.class_index for one in held if isinstance(one, Box)]
                )
                inside = [mask for mask in held if asked[mask.class_index]]
                if asked.any():
                    self.tiles.append(Example(labels.scene.imagery, tuple(window), asked, inside))
        self.objects = [(row, mask) for row, tile in enumerate(self.tiles) for mask in tile.objects]
        self.small_areas = [self._small_area(index) for index in range(classes)]
        """For each class, in scene pixels; zero if it has no object."""
        smallest = min(filter(None, self.small_areas), default=0)
        affordable = [factor for factor, least in LEAST_AREA_TO_SHRINK.items() if smallest >= least]
        self.shrink = min(max(affordable, default=1), most_shrink)
        self.sizes = np.array([tile.window[2:] for tile in self.tiles]).reshape(-1, 2) / self.shrink
        """(tiles, 2): width and height. These, like the layers, are in shrunk pixels."""
        self.area = float(self.sizes.prod(axis=1).sum())
        largest = int(self.sizes.prod(axis=1).max(initial=1)) * (4 + 2 * classes)
        self.layers = lru_cache(maxsize=CACHE_BYTES // largest)(self._draw)

    def _small_area(self, class_index: int) -> float:
        areas = [area(mask) for _, mask in self.objects if mask.class_index == class_index]
        return float(np.quantile(areas or [0], SMALL))

    def _draw(self, row: int) -> NDArray[np.uint8]:
        """(4 + 2 × classes, height, width) in 0 to 255: RGB, the tile, then each class's bodies and cores."""
        tile = self.tiles[row]
        x, y, width, height = tile.window
        maps = np.zeros((1 + 2 * self.classes, height, width), np.bool_)
        maps[0] = True
        for mask in tile.objects:
            paint(maps[1 + 2 * mask.class_index], mask, x, y)
            paint(maps[2 + 2 * mask.class_index], core(mask) if self._cores else mask, x, y)
        layers = np.concatenate([tile.imagery.read(x, y, width, height)[0], maps * np.uint8(255)])
        padded = np.pad(layers, [(0, 0), (0, -height % self.shrink), (0, -width % self.shrink)])
        return shrunk(torch.from_numpy(padded), self.shrink).numpy()
