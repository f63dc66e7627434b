"""Tiles of noise in host memory, and a model to scan them with. Needs only `learning/`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.interface import LabelledScene, ObjectMask, Scene

TILE = 512
TILES_ACROSS = 10
OBJECT_SIDES = {1: 12, 2: 32}
"""In pixels, for each working scale."""


@dataclass(frozen=True)
class HostImagery:
    pixels: NDArray[np.uint8]

    @property
    def width(self) -> int:
        return int(self.pixels.shape[3])

    @property
    def height(self) -> int:
        return int(self.pixels.shape[2])

    def read(self, x: int, y: int, width: int, height: int) -> NDArray[np.uint8]:
        return self.pixels[:, :, y : y + height, x : x + width]


class NoCache:
    def get(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        return compute()


def noise_scenes(tiles: int) -> list[Scene]:
    """Scenes of 10 × 10 tiles. They take turns on eight rasters, too large together for any cache."""
    side, rng = TILES_ACROSS * TILE, np.random.default_rng(0)
    corners = range(0, side, TILE)
    windows = np.array([(x, y, TILE, TILE) for y in corners for x in corners])
    firsts = range(0, tiles, len(windows))
    rasters = [HostImagery(rng.integers(0, 256, (1, 3, side, side), np.uint8)) for _ in firsts[:8]]
    return [
        Scene(seed, rasters[seed % len(rasters)], windows[: tiles - first], NoCache())
        for seed, first in enumerate(firsts)
    ]


def labelled_squares(scene: Scene, *, shrink: int, tiles: int = 14) -> LabelledScene:
    """A square in each tile. What the pixels show does not change the time taken."""
    square = np.ones((OBJECT_SIDES[shrink],) * 2, np.bool_)
    objects = [ObjectMask(0, x, y, square) for x, y, _, _ in scene.windows[:tiles].tolist()]
    count = len(objects)
    return LabelledScene(
        scene, np.arange(count), np.ones((count, 1), np.bool_), np.zeros(count, np.bool_), objects
    )


def ignore(share: float) -> None:
    pass
