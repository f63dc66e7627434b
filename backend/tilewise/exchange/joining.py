"""Making one object of its parts."""

from collections.abc import Hashable, Sequence

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from shapely import MultiPolygon
from shapely.geometry.base import BaseGeometry

from tilewise.raster.outlines import polygonal


def join_touching(
    parts: Sequence[BaseGeometry], kinds: Sequence[Hashable], *, origins: Sequence[int] | None = None
) -> list[tuple[int, MultiPolygon]]:
    """Joins parts of one kind that touch, unless they share an origin. Gives a part's place with each."""
    if not parts:
        return []
    shapes = np.array(parts, dtype=object)
    numbers = {kind: number for number, kind in enumerate(set(kinds))}
    kind, origin = np.array([numbers[one] for one in kinds]), np.array(origins or range(len(parts)))
    first, second = shapely.STRtree(shapes).query(shapes, predicate="intersects")
    linked = (kind[first] == kind[second]) & (origin[first] != origin[second])
    links = coo_array((linked[linked], (first[linked], second[linked])), shape=(len(parts),) * 2)
    _, owners = connected_components(links, directed=False)
    order = np.argsort(owners, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
    return [(int(group[0]), joined(shapes[group].tolist())) for group in groups]


def joined(parts: Sequence[BaseGeometry]) -> MultiPolygon:
    # Simplifying by nothing drops the points left on straight edges where parts meet.
    return polygonal(shapely.union_all(parts).simplify(0) if len(parts) > 1 else parts[0])
