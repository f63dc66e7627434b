"""Cutting a scene into tiles, and leaving out those with no data."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilewise.errors import InvalidInputError, TooLargeError

MAX_TILES = 20_000_000


@dataclass(frozen=True)
class TileGrid:
    windows: NDArray[np.int64]
    """(tiles, 4): x, y, width and height, row by row from (0, 0), cut at the right and bottom edges."""
    coverage: NDArray[np.float32]
    """(tiles,) the share of a full tile that holds data on all dates."""


class TileCounter:
    """Counts the valid pixels of each tile, strip by strip."""

    def __init__(self, name: str, *, width: int, height: int, tile_size: int) -> None:
        if tile_size < 1:
            raise InvalidInputError(f"The tile size is {tile_size}. Give a positive number of pixels.")
        self._size = np.array([width, height])
        self._tile_size = tile_size
        columns, rows = -(-self._size // tile_size)
        if columns * rows > MAX_TILES:
            raise TooLargeError(
                f"{name} would make {columns * rows:,} tiles of {tile_size} px; the limit is "
                f"{MAX_TILES:,}. Use larger tiles, or cut the scene into parts."
            )
        self._counts = np.zeros((rows, columns), dtype=np.int64)

    def add(self, top: int, valid: NDArray[np.bool_]) -> None:
        size = self._tile_size
        lefts = np.arange(0, valid.shape[1], size)
        for row in range(top // size, (top + len(valid) - 1) // size + 1):
            part = valid[max(row * size - top, 0) : (row + 1) * size - top]
            self._counts[row] += np.add.reduceat(part.sum(axis=0, dtype=np.uint16), lefts, dtype=np.int64)

    def tiles(self) -> TileGrid:
        rows, columns = np.nonzero(self._counts)
        corners = np.column_stack([columns, rows]) * self._tile_size
        sizes = np.minimum(self._size - corners, self._tile_size)
        coverage = self._counts[rows, columns] / self._tile_size**2
        return TileGrid(np.hstack([corners, sizes]).astype(np.int64), coverage.astype(np.float32))
