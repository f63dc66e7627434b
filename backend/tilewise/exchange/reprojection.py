"""Bringing a file's geometries to longitude and latitude."""

import numpy as np
import shapely
from rasterio import warp
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.errors import CRSError

from tilewise.errors import InvalidInputError
from tilewise.exchange.repair import Geometries
from tilewise.raster.gdal import gdal_environment
from tilewise.raster.grid import LONLAT, near_longitude

_STRAIGHT_UNITS = 250
"""Metres or feet. Longer edges are split, since they bend when they are reprojected."""
_MOST_SPLITS = 1000


def in_degrees(geometries: Geometries) -> bool:
    return bool((np.abs(shapely.get_coordinates(geometries)) <= (360, 90)).all())


def reprojected(geometries: Geometries, crs: CRS, *, owner: str) -> Geometries:
    """In longitude and latitude. Each stays in one piece, so its longitudes may pass ±180°."""
    refusal = InvalidInputError(
        f"The coordinates of {owner} do not fit its CRS, {crs.to_string()[:60]}. State the right one, "
        "and check that x or longitude comes first."
    )
    if crs != LONLAT:
        steps = np.fmax(_STRAIGHT_UNITS, shapely.length(geometries) / _MOST_SPLITS)
        geometries = shapely.segmentize(geometries, steps)
        points, owners = shapely.get_coordinates(geometries, return_index=True)
        try:
            with gdal_environment():
                lonlat = np.column_stack(warp.transform(crs, LONLAT, *points.T))
        except (CPLE_BaseError, CRSError) as error:
            raise refusal from error
        if not np.isfinite(lonlat).all():
            raise refusal
        shapely.set_coordinates(
            geometries, near_longitude(lonlat, lonlat[np.searchsorted(owners, owners), 0])
        )
    if not in_degrees(geometries):
        raise refusal
    return geometries
