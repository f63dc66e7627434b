"""A scene to predict, and how much of its ground can be seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray
from rasterio import features, windows
from shapely import MultiPolygon, Point
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from tilewise.areas.reach import Reach
from tilewise.exports.features import Feature
from tilewise.raster import handles
from tilewise.raster.description import SceneDescription
from tilewise.raster.outlines import polygonal, trace
from tilewise.raster.overlap import Windows

UNSEEN = ("cloud", "no_data", "misaligned")
"""Reasons to skip a tile that blind a model too. Where an analyst was only unsure, the model decides."""
SPECK = 32
"""In pixels. Less nodata than this is a dark roof that shares the nodata value, and hides nothing."""
READ_AT_ONCE = 2048


@dataclass(frozen=True)
class Subject:
    name: str
    site: str | None
    acquired_at: datetime | None
    raster: SceneDescription
    paths: Sequence[Path]
    tile_size: int
    windows: Windows
    reach: Reach
    answers: Sequence[Feature] = ()
    """Tiles that people have answered or skipped, and below their objects, as an export has them."""
    objects: Sequence[Feature] = ()

    @property
    def properties(self) -> dict[str, Any]:
        return {"scene": self.name, "site": self.site, "acquired_at": self.acquired_at}

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """The windows to run the model on."""
        blind = self.cells([tile for tile in self.answers if tile.properties["skip_reason"] in UNSEEN])
        return np.flatnonzero(~self.reach.outside(self.windows) & ~blind[self.places(self.windows)])

    @cached_property
    def seen(self) -> MultiPolygon:
        """Within the areas, with data on every date, and not skipped as hidden."""
        worked = self.cells([])
        worked[self.places(self.windows[self.rows])] = True
        ground = self.outline(worked) - shapely.union_all([MultiPolygon(), *self._gaps(worked)])
        seen = polygonal(ground if self.reach.ground is None else ground & self.reach.ground)
        shapely.prepare(seen)
        return seen

    def places(self, windows: Windows) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The row and the column of each in the grid of tiles."""
        return windows[:, 1] // self.tile_size, windows[:, 0] // self.tile_size

    def cells(self, tiles: Sequence[Feature]) -> NDArray[np.bool_]:
        """The grid of tiles, with these marked."""
        size = np.array([self.raster.height, self.raster.width])
        grid = np.zeros(-(-size // self.tile_size), np.bool_)
        corners = np.array([(tile.properties["x"], tile.properties["y"]) for tile in tiles], np.int64)
        grid[self.places(corners.reshape(-1, 2))] = True
        return grid

    def outline(self, cells: NDArray[np.bool_]) -> MultiPolygon:
        return MultiPolygon([region for region, _ in self.regions(cells.astype(np.int32))])

    def regions(self, numbered: NDArray[np.int32]) -> Iterator[tuple[shapely.Polygon, int]]:
        """Each group of tiles that share edges and a number other than 0, in scene pixels."""
        size = self.raster.width, self.raster.height
        for region, number in features.shapes(numbered, numbered > 0, transform=Affine.scale(self.tile_size)):
            yield shapely.transform(shape(region), lambda points: np.minimum(points, size)), int(number)

    def _gaps(self, worked: NDArray[np.bool_]) -> Iterator[MultiPolygon]:
        masked = [path for path, date in zip(self.paths, self.raster.dates, strict=True) if date.masked]
        step = -(-READ_AT_ONCE // self.tile_size)
        rows, columns = (range(0, side, step) for side in worked.shape)
        for path, row, column in product(masked, rows, columns):
            if worked[row : row + step, column : column + step].any():
                x, y, side = (number * self.tile_size for number in (column, row, step))
                with handles.borrow(path, level=0) as dataset:
                    window = windows.Window(x, y, min(side, dataset.width - x), min(side, dataset.height - y))
                    missing = dataset.read_masks(1, window=window) == 0
                if missing.any():
                    if missing.size > SPECK:
                        missing &= features.sieve(missing.view(np.uint8), SPECK) > 0
                    yield trace(x, y, missing)


def position_of(outline: BaseGeometry) -> Point:
    """Where an object counts: the centre of its middle pixel, which is never on the edge of a tile."""
    return Point(np.floor(outline.centroid.coords[0]) + 0.5)
