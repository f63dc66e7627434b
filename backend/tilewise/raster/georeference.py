"""Between scene pixels and longitude and latitude, as RFC 7946 wants them."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray
from rasterio import warp
from rasterio.crs import CRS
from shapely import MultiPolygon, Polygon
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from tilewise.errors import InvalidInputError
from tilewise.raster.description import SceneDescription
from tilewise.raster.grid import LONLAT, Grid, Points, near_longitude, pixels_to_lonlat
from tilewise.raster.outlines import clipped, polygonal

WORLD = shapely.box(-180, -90, 180, 90)

_DECIMALS = 5
"""Of a pixel. Rounding undoes the noise of reprojection, so that what met still meets."""
_STRAIGHT_SHARE = 1 / 64
"""Of a scene's extent. Longer edges are split, since they bend when they are reprojected."""
_MOST_STEPS = 50
_TURNS = (-360, 0, 360)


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


def footprint(description: SceneDescription) -> Polygon:
    """In one piece, so its longitudes may pass ±180°."""
    outline = Grid(description.width, description.height, description.georeferencing).footprint
    if outline is None:
        raise InvalidInputError("The scene is not georeferenced, so nothing can be placed on it by position.")
    return outline


def from_lonlat(outlines: Sequence[BaseGeometry], description: SceneDescription) -> list[MultiPolygon]:
    """The part of each valid outline that lies on the scene, in its pixels. Empty if none does."""
    if not outlines:
        return []
    # A projection goes wrong far from its ground, so only what is near is projected.
    near, reach = _surroundings(description)
    given, owners, pieces = np.array(outlines, dtype=object), [], []
    for turn in _TURNS:
        seen = translate(near, xoff=-turn)
        shapely.prepare(seen)
        owners.append(np.flatnonzero(shapely.intersects(seen, given)))
        cut = given[owners[-1]]
        crossing = ~shapely.covers(seen, cut)
        cut[crossing] = shapely.intersection(seen, cut[crossing])
        pieces.append(shapely.transform(shapely.segmentize(cut, reach), partial(np.add, (turn, 0))))
    placed = shapely.transform(np.concatenate(pieces), partial(_to_pixels, description))
    found = _gathered(placed, np.concatenate(owners), len(outlines))
    bounds, size = shapely.bounds(found), (description.width, description.height)
    beyond = ((bounds[:, :2] < 0) | (bounds[:, 2:] > size)).any(axis=1)
    for row in np.flatnonzero(beyond | ~shapely.is_valid(found)):
        found[row] = clipped(polygonal(found[row]), width=description.width, height=description.height)
    return list(found)


def _gathered(pieces: NDArray[np.object_], owners: NDArray[np.intp], count: int) -> NDArray[np.object_]:
    """For each owner, the polygons in its pieces as one MultiPolygon, valid or not."""
    while (shapely.get_type_id(pieces) > shapely.GeometryType.POLYGON).any():
        pieces, places = shapely.get_parts(pieces, return_index=True)
        owners = owners[places]
    order = np.argsort(owners, kind="stable")
    order = order[(shapely.get_dimensions(pieces[order]) == 2) & ~shapely.is_empty(pieces[order])]
    found = np.full(count, MultiPolygon())
    if len(order):
        shapely.multipolygons(pieces[order], indices=owners[order], out=found)
    return found


def near_scene(outlines: shapely.STRtree, description: SceneDescription) -> list[int]:
    """The places, in order, of the outlines in longitude and latitude that may lie on the scene."""
    near, _ = _surroundings(description)
    return sorted(set(outlines.query([translate(near, xoff=turn) for turn in _TURNS])[1].tolist()))


def _surroundings(description: SceneDescription) -> tuple[Polygon, float]:
    """A box around the scene, and its margin in degrees."""
    west, south, east, north = footprint(description).bounds
    reach = max(east - west, north - south) * _STRAIGHT_SHARE
    return shapely.box(west - reach, max(south - reach, -90), east + reach, min(north + reach, 90)), reach


def _to_pixels(scene: SceneDescription, lonlat: Points) -> Points:
    placement = scene.georeferencing
    if not len(lonlat):
        return lonlat
    if not (placement.crs and placement.transform):
        return _solved(scene, lonlat).round(_DECIMALS)
    crs, transform = CRS.from_wkt(placement.crs), Affine(*placement.transform)
    ground = np.column_stack(warp.transform(LONLAT, crs, *lonlat.T))
    if crs.is_geographic:
        ground = near_longitude(ground, (transform @ (scene.width / 2, scene.height / 2))[0])
    return np.column_stack(~transform @ tuple(ground.T)).round(_DECIMALS)


def _solved(scene: SceneDescription, lonlat: Points) -> Points:
    """By Newton's method, since GDAL's own inverse of control points misses by whole pixels."""

    def misses(pixels: Points) -> Points:
        return near_longitude(pixels_to_lonlat(pixels, scene.georeferencing), lonlat[:, 0]) - lonlat

    pixels = np.full_like(lonlat, (scene.width / 2, scene.height / 2))
    for _ in range(_MOST_STEPS):
        miss = misses(pixels)
        slopes = np.stack([misses(pixels + unit) - miss for unit in np.eye(2)], axis=2)
        step = np.linalg.solve(slopes, miss[..., None])[..., 0]
        pixels -= step
        if np.abs(step).max() < 10**-_DECIMALS:
            break
    return pixels


def _cut_at_antimeridian(geometry: BaseGeometry) -> BaseGeometry:
    is_area = shapely.get_dimensions(geometry) == 2
    whole = polygonal(geometry) if is_area else geometry
    turn = math.copysign(360, geometry.bounds[0])
    cut = shapely.union(whole & WORLD, translate(whole, xoff=-turn) & WORLD)
    return polygonal(cut) if is_area else cut
