"""Outlines in scene pixels.

(0, 0) is the top-left corner of the top-left pixel, and a pixel is inside when its centre is.
"""

import math
import re
from collections.abc import Sequence

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray
from rasterio import features
from shapely import MultiPolygon, Polygon
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from tilewise.errors import InvalidInputError, TooLargeError

MAX_VERTICES = 20_000
MAX_COORDINATE = 1e7
"""Far beyond any scene, and far below where geometry's arithmetic overflows."""
SMOOTHING = 0.6
"""How far, in pixels, a model's outline may move to spare a vertex."""

Ring = Sequence[Sequence[float]]


def parse_outline(coordinates: Sequence[Sequence[Ring]], *, width: int, height: int) -> MultiPolygon:
    """Checked, and clipped to the scene."""
    inside = clipped(parse_polygons(coordinates), width=width, height=height)
    if inside.area == 0:
        raise InvalidInputError(
            f"The outline has no area inside the scene, which is {width} × {height} pixels. "
            "Give its points in scene pixels."
        )
    return inside


def clipped(outline: MultiPolygon, *, width: int, height: int) -> MultiPolygon:
    scene = shapely.box(0, 0, width, height)
    return outline if scene.covers(outline) else polygonal(outline & scene)


def parse_polygons(coordinates: Sequence[Sequence[Ring]]) -> MultiPolygon:
    """Check GeoJSON MultiPolygon coordinates, whose rings may be left open."""
    try:
        # Before the work on each ring. Closing points do not count, hence the margin.
        if (given := sum(len(ring) for part in coordinates for ring in part)) > 2 * MAX_VERTICES:
            raise _too_many_points(given)
        parts = [[_parse_ring(ring) for ring in part] for part in coordinates]
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidInputError(
            "The outline is not a list of polygons, each a list of rings of [x, y] points. "
            "Send the coordinates of a GeoJSON MultiPolygon."
        ) from error
    if not parts or not all(parts):
        raise InvalidInputError("The outline, or a part of it, is empty. Draw at least three points.")
    vertices = sum(len(ring) for part in parts for ring in part)
    if vertices > MAX_VERTICES:
        raise _too_many_points(vertices)
    outline = MultiPolygon([Polygon(shell, holes) for shell, *holes in parts])
    if not outline.is_valid:
        raise InvalidInputError(_explain_invalid(outline))
    return outline


def _too_many_points(count: int) -> TooLargeError:
    return TooLargeError(
        f"The outline has {count:,} points; the limit is {MAX_VERTICES:,}. Simplify or split it."
    )


def _parse_ring(ring: Ring) -> NDArray[np.float64]:
    """(points, 2), without the closing point."""
    points = np.array([(x, y) for x, y in ring], dtype=np.float64).reshape(len(ring), 2)
    if not (np.abs(points) <= MAX_COORDINATE).all():
        raise InvalidInputError(
            "The outline has a coordinate that is not finite, or is far beyond any scene. "
            "Give its points in scene pixels."
        )
    if len(np.unique(points, axis=0)) < 3:
        raise InvalidInputError("A ring of the outline has fewer than three different points. Add some.")
    return points[:-1] if (points[0] == points[-1]).all() else points


def _explain_invalid(outline: MultiPolygon) -> str:
    reason, x, y, _ = re.split(r"\[| (?=[-\d])|\]", shapely.is_valid_reason(outline))
    fault = "crosses or touches itself" if "intersection" in reason else "is not a valid polygon"
    return (
        f"The outline {fault} at ({float(x):.1f}, {float(y):.1f}): {reason.lower()}. "
        "Move or remove the points there."
    )


def outline_coordinates(geometry: Polygon | MultiPolygon) -> list[list[list[list[float]]]]:
    """The coordinates of a GeoJSON MultiPolygon, with closed rings."""
    return [
        [shapely.get_coordinates(ring).tolist() for ring in shapely.get_rings(part)]
        for part in shapely.get_parts(geometry)
        if not part.is_empty
    ]


def polygonal(geometry: BaseGeometry) -> MultiPolygon:
    """The valid polygonal part of any geometry, possibly empty. Overlapping parts are merged."""
    polygons = MultiPolygon(_polygons_in(geometry))
    if polygons.is_valid:
        return polygons
    return MultiPolygon(_polygons_in(shapely.make_valid(polygons, method="structure", keep_collapsed=False)))


def _polygons_in(geometry: BaseGeometry) -> list[Polygon]:
    if isinstance(geometry, Polygon):
        return [] if geometry.is_empty else [geometry]
    return [polygon for part in getattr(geometry, "geoms", ()) for polygon in _polygons_in(part)]


def rasterise(geometry: BaseGeometry) -> tuple[int, int, NDArray[np.bool_]]:
    """x, y and the (height, width) pixels of the geometry's bounding window."""
    if geometry.area == 0:
        return 0, 0, np.zeros((0, 0), dtype=bool)
    left, top, right, bottom = geometry.bounds
    x, y = math.floor(left), math.floor(top)
    size = (math.ceil(bottom) - y, math.ceil(right) - x)
    pixels = features.rasterize([geometry], size, transform=Affine.translation(x, y), dtype="uint8")
    return x, y, pixels.astype(bool)


def trace(x: int, y: int, pixels: NDArray[np.bool_]) -> MultiPolygon:
    """The outline that `rasterise` turns back into exactly these pixels."""
    regions = features.shapes(pixels.astype(np.uint8), mask=pixels, transform=Affine.translation(x, y))
    return polygonal(MultiPolygon([shape(region) for region, _ in regions]))


def trace_smoothly(x: int, y: int, pixels: NDArray[np.bool_]) -> MultiPolygon:
    """An outline of the pixels with no staircase, and few enough vertices to edit."""
    if not pixels.any():
        return MultiPolygon()
    exact = trace(x, y, pixels)
    # The middles of the pixels' edges lie on the line that a staircase stands for.
    parts = [
        Polygon(_edge_middles(part.exterior), [_edge_middles(hole) for hole in part.interiors])
        for part in exact.geoms
    ]
    return polygonal(MultiPolygon(parts).simplify(SMOOTHING))


def _edge_middles(ring: shapely.LinearRing) -> NDArray[np.float64]:
    corners = shapely.get_coordinates(ring.segmentize(1))
    return np.asarray(np.round(corners[:-1] + corners[1:]) / 2)
