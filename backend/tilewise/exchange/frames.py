"""A scene's tiles, and the pixels that labels are drawn in: the scene's, its original's, or a window's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from tilewise.errors import InvalidInputError
from tilewise.exchange.names import Window
from tilewise.exchange.repair import Geometries, as_outlines
from tilewise.raster.description import SceneDescription
from tilewise.raster.georeference import from_lonlat
from tilewise.raster.overlap import Windows, boxes

_STRAIGHT = 1e-3
"""Of a pixel. A point this near to its edge was put there for reprojection."""


@dataclass(frozen=True)
class Frame:
    width: int
    height: int
    scene: SceneDescription
    to_scene: Affine

    @property
    def ground(self) -> MultiPolygon:
        return self.place([shapely.box(0, 0, self.width, self.height)])[0]

    def place(self, outlines: Sequence[BaseGeometry] | Geometries) -> list[MultiPolygon]:
        """The part of each valid outline that lies in the frame and the scene, in the scene's pixels."""
        inside = _clipped(np.array(outlines, dtype=object), self.width, self.height)
        moved = shapely.transform(inside, lambda points: np.column_stack(self.to_scene @ tuple(points.T)))
        return list(as_outlines(_clipped(moved, self.scene.width, self.scene.height)))

    def windows(self, in_scene: Windows) -> Windows:
        """The nearest windows of this frame, none of them empty."""
        size = np.array([self.width, self.height])
        start, stop = (
            np.column_stack(~self.to_scene @ tuple(corners.T)).round().astype(np.int64)
            for corners in (in_scene[:, :2], in_scene[:, :2] + in_scene[:, 2:])
        )
        start = start.clip(0, size - 1)
        return np.hstack([start, stop.clip(start + 1, size) - start])


@dataclass(frozen=True)
class Target:
    """The scene that an entry is about, or one window of it."""

    scene: SceneDescription
    tiles: Windows
    tree: shapely.STRtree
    """Of the tiles."""
    window: Window | None = None

    @classmethod
    def of(cls, scene: SceneDescription, tiles: Windows) -> Self:
        return cls(scene, tiles, shapely.STRtree(boxes(tiles)))

    @property
    def ground(self) -> Polygon:
        x, y, width, height = self.window or (0, 0, self.scene.width, self.scene.height)
        return shapely.box(x, y, x + width, y + height)

    @property
    def areas(self) -> NDArray[np.int64]:
        return np.asarray(self.tiles[:, 2] * self.tiles[:, 3])

    def frame(self, *, width: int | None = None, height: int | None = None) -> Frame:
        """For labels of this size. With none stated, they are for the file that the user has."""
        scene, original = self.scene, self.scene.original
        frames = [Frame(scene.width, scene.height, scene, Affine.identity())]
        if self.window:
            frames = [Frame(*self.window[2:], scene, Affine.translation(*self.window[:2]))]
        elif original and original.to_scene:
            frames.insert(0, Frame(original.width, original.height, scene, Affine(*original.to_scene)))
        elif original and (width, height) != (scene.width, scene.height):
            raise InvalidInputError(
                "Its scene was warped from its file, which labels in pixels cannot follow. "
                "Import georeferenced labels, or draw them on the scene's own pixels."
            )
        for frame in frames:
            if (width or frame.width, height or frame.height) == (frame.width, frame.height):
                return frame
        raise InvalidInputError(
            f"Its labels are for {width} × {height} pixels, but its {'tile' if self.window else 'scene'} is "
            f"{frames[0].width} × {frames[0].height}. Export them at that size."
        )

    def from_lonlat(self, outlines: Sequence[BaseGeometry] | Geometries) -> list[MultiPolygon]:
        placed = np.array(from_lonlat(list(outlines), self.scene), dtype=object)
        return list(as_outlines(shapely.simplify(placed, _STRAIGHT)))

    def overlaps(
        self, outlines: Sequence[BaseGeometry]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp], Geometries]:
        """The outline, the tile and the shared piece, for each pair that share an area."""
        shapes = np.array(outlines, dtype=object)
        places, rows = self.tree.query(shapes)
        own, tiles = shapely.bounds(shapes)[places], shapely.bounds(self.tree.geometries[rows])
        meet = ((own[:, :2] < tiles[:, 2:]) & (own[:, 2:] > tiles[:, :2])).all(axis=1)
        inside = ((own[:, :2] >= tiles[:, :2]) & (own[:, 2:] <= tiles[:, 2:])).all(axis=1)
        places, rows, crossing = places[meet], rows[meet], np.flatnonzero(~inside[meet])
        pieces, windows = shapes[places], self.tree.geometries[rows[crossing]]
        shapely.prepare(pieces[crossing])
        partly = ~shapely.covers(pieces[crossing], windows)
        windows[partly] = shapely.intersection(pieces[crossing[partly]], windows[partly])
        shapely.destroy_prepared(pieces[crossing])
        pieces[crossing] = windows
        shared = shapely.area(pieces) > 0
        return places[shared], rows[shared], pieces[shared]

    def areas_under(self, outlines: Sequence[BaseGeometry]) -> NDArray[np.float64]:
        """Of each tile. Ground under two outlines counts once."""
        _, rows, pieces = self.overlaps(outlines)
        areas = np.bincount(rows, shapely.area(pieces), len(self.tiles)).astype(np.float64)
        several = np.bincount(rows, minlength=len(self.tiles))[rows] > 1
        by_tile = defaultdict(list)
        for row, piece in zip(rows[several].tolist(), pieces[several], strict=True):
            by_tile[row].append(piece)
        for row, own in by_tile.items():
            areas[row] = shapely.union_all(own).area
        return areas

    def covered_by(self, outlines: Sequence[BaseGeometry]) -> NDArray[np.bool_]:
        """All but half a pixel along one side, which reprojection may shave off."""
        return np.asarray(self.areas - self.areas_under(outlines) <= self.tiles[:, 2:].min(axis=1) / 2)


def _clipped(outlines: Geometries, width: int, height: int) -> Geometries:
    bounds = shapely.bounds(outlines)
    beyond = ((bounds[:, :2] < 0) | (bounds[:, 2:] > (width, height))).any(axis=1)
    outlines[beyond] = shapely.intersection(outlines[beyond], shapely.box(0, 0, width, height))
    return outlines
