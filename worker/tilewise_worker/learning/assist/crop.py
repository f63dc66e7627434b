"""A square of the scene, as SAM is shown it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from tilewise_worker.learning.interface import Imagery, ObjectMask

Points = NDArray[np.float64]
"""(points, 2): x and y. A box is its top-left and bottom-right corners."""

MIN_SIDE = 48


@dataclass(frozen=True)
class Crop:
    """Its centre is in the scene, but it may reach beyond the edges."""

    x: int
    y: int
    side: int

    @classmethod
    def around(cls, points: Points, side: float) -> Self:
        whole = round(max(side, MIN_SIDE))
        x, y = np.round(points.mean(axis=0) - whole / 2).astype(int).tolist()
        return cls(x, y, whole)

    def relative(self, points: Points) -> Points:
        """From scene pixels to shares of the crop's side."""
        return (points - (self.x, self.y)) / self.side

    def read(self, imagery: Imagery, size: int) -> Tensor:
        """(3, size, size) from 0 to 255. Beyond the scene it is the median colour."""
        left, top, right, bottom = self.in_scene(imagery)
        pixels = torch.tensor(imagery.read(left, top, right - left, bottom - top)[-1])
        median = pixels[:, ::4, ::4].flatten(1).median(dim=1).values
        square = median[:, None, None].repeat(1, self.side, self.side)
        square[:, top - self.y : bottom - self.y, left - self.x : right - self.x] = pixels
        return functional.interpolate(square[None], size, mode="bicubic", antialias=True)[0].float()

    def surrounds(self, mask: ObjectMask) -> bool:
        height, width = mask.pixels.shape
        return 0 < mask.x - self.x < self.side - width and 0 < mask.y - self.y < self.side - height

    def in_scene(self, imagery: Imagery) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of the part that the scene covers."""
        right, bottom = min(self.x + self.side, imagery.width), min(self.y + self.side, imagery.height)
        return max(self.x, 0), max(self.y, 0), right, bottom
