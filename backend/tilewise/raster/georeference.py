"""From scene pixels to longitude and latitude, as RFC 7946 wants them."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from tilewise.errors import InvalidInputError
from tilewise.raster.description import SceneDescription
from tilewise.raster.grid import near_longitude, pixels_to_lonlat
from tilewise.raster.outlines import polygonal


def to_lonlat(geometries: Sequence[BaseGeometry], description: SceneDescription) -> list[BaseGeometry]:
    """Exterior rings run anticlockwise, and what crosses the antimeridian is cut there."""
    if not description.georeferenced:
        raise InvalidInputError(
            "The scene is not georeferenced, so it has no longitude and latitude. Use pixel coordinates."
        )
    placed = np.array(geometries, dtype=object)
    pixels, owners = shapely.get_coordinates(placed, return_index=True)
    if not len(pixels):
        return list(geometries)
    lonlat = near_longitude(pixels_to_lonlat(pixels, description.georeferencing), 0)
    first_of_owner = np.searchsorted(owners, owners)
    shapely.set_coordinates(placed, near_longitude(lonlat, lonlat[first_of_owner, 0]))
    west, _, east, _ = shapely.bounds(placed).T
    for index in np.flatnonzero((west < -180) | (east > 180)):
        placed[index] = _cut_at_antimeridian(placed[index])
    return list(shapely.orient_polygons(placed))


def _cut_at_antimeridian(geometry: BaseGeometry) -> BaseGeometry:
    is_area = shapely.get_dimensions(geometry) == 2
    whole = polygonal(geometry) if is_area else geometry
    world = shapely.box(-180, -90, 180, 90)
    turn = math.copysign(360, geometry.bounds[0])
    cut = shapely.union(whole & world, translate(whole, xoff=-turn) & world)
    return polygonal(cut) if is_area else cut
