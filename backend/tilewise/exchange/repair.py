"""Making other tools' geometries valid, without ever taking long over one."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from tilewise.errors import InvalidInputError
from tilewise.raster.outlines import polygonal

MAX_POINTS = 100_000
TOO_MANY_POINTS = f"It has more than the limit of {MAX_POINTS:,} points. Simplify or split it."

_FARTHEST = 1e9
_HAIR = 1e-6
_MOST_WINDINGS = 100
"""A length, in perimeters of the bounding box. Crossings, and the time to mend them, grow as its square."""

Geometries = NDArray[np.object_]


def repaired(
    given: Sequence[BaseGeometry | None] | Geometries,
    *,
    mend: Callable[[BaseGeometry], MultiPolygon] = polygonal,
) -> tuple[Geometries, dict[int, str]]:
    """Valid geometries in two dimensions, with None for each that cannot be mended; and why, by place."""
    geometries = shapely.force_2d(np.array(given, dtype=object))
    faults: dict[int, str] = {}

    def refuse(places: NDArray[np.intp], cause: str) -> None:
        faults.update(dict.fromkeys(places.tolist(), cause))
        geometries[places] = None

    refuse(np.flatnonzero(shapely.get_num_coordinates(geometries) > MAX_POINTS), TOO_MANY_POINTS)
    points, owners = shapely.get_coordinates(geometries, return_index=True)
    far = owners[~(np.abs(points) < _FARTHEST).all(axis=1)]
    refuse(far, "It has a coordinate that is not finite, or is far beyond any scene. Redraw it.")

    invalid = np.flatnonzero((shapely.get_dimensions(geometries) == 2) & ~shapely.is_valid(geometries))
    perimeters = shapely.length(shapely.envelope(geometries[invalid]))
    tangled = shapely.length(geometries[invalid]) > _MOST_WINDINGS * perimeters
    refuse(invalid[tangled], "It crosses itself too often to be mended. Check the order of its points.")
    for place in invalid[~tangled]:
        geometries[place] = mend(geometries[place])
    return geometries, faults


def mended(geometry: BaseGeometry) -> MultiPolygon:
    (whole,), faults = repaired([geometry])
    if faults:
        raise InvalidInputError(faults[0])
    return polygonal(whole)


def even_odd(polygon: Polygon) -> MultiPolygon:
    """What a ring encloses an odd number of times, so that bridges to holes and islands vanish."""
    lines = shapely.node(polygon.exterior)
    faces = shapely.get_parts(shapely.polygonize([lines]))
    probes = shapely.point_on_surface(faces)
    shapely.prepare([polygon, lines])
    if (on_bridge := shapely.dwithin(lines, probes, _HAIR)).any():  # which is neither inside nor out
        probes[on_bridge] = shapely.point_on_surface(
            shapely.difference(faces[on_bridge], lines.buffer(_HAIR, quad_segs=1))
        )
    probed = ~shapely.is_empty(probes)
    inside = shapely.contains_xy(polygon, *shapely.get_coordinates(probes).T)
    return polygonal(shapely.union_all(faces[probed][inside]))


def as_outlines(geometries: Geometries) -> Geometries:
    """The polygonal parts of valid geometries."""
    outlines, kinds = geometries.copy(), shapely.get_type_id(geometries)
    single = (kinds == shapely.GeometryType.POLYGON) & ~shapely.is_empty(geometries)
    outlines[single] = shapely.multipolygons(geometries[single, None])
    for place in np.flatnonzero(~single & (kinds != shapely.GeometryType.MULTIPOLYGON)):
        outlines[place] = polygonal(geometries[place])
    return outlines
