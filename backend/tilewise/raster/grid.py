"""A raster's size and its place on the ground."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray
from rasterio import warp
from rasterio._err import CPLE_BaseError
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader
from rasterio.rpc import RPC
from rasterio.transform import GCPTransformer, RPCTransformer
from shapely import Polygon

from tilewise.raster.description import ControlPoint, Georeferencing
from tilewise.raster.sidecars import Sidecars

Points = NDArray[np.float64]
"""(points, 2): x and y."""

LONLAT = CRS.from_epsg(4326)
_GEOCENTRIC = CRS.from_epsg(4978)
_POINTS_PER_EDGE = 32
_LATTICE = 5
_NO_SIDECARS = Sidecars()


@dataclass(frozen=True)
class Grid:
    width: int
    height: int
    georeferencing: Georeferencing

    @cached_property
    def footprint(self) -> Polygon | None:
        """In longitude and latitude, in one piece even past ±180°. None if the pixels cannot be placed."""
        if not (self.georeferencing.crs or self.georeferencing.rpcs):
            return None
        edge = shapely.box(0, 0, self.width, self.height).segmentize(
            max(self.width, self.height) / _POINTS_PER_EDGE
        )
        # A local CRS, degenerate control points and broken RPCs show themselves only in use.
        with suppress(CPLE_BaseError, RasterioError, ValueError, KeyError):
            points = pixels_to_lonlat(shapely.get_coordinates(edge), self.georeferencing)
            if np.isfinite(points).all() and np.abs(points[:, 1]).max() <= 90.5:
                footprint = Polygon(near_longitude(points, points[0, 0]))
                return footprint if footprint.area > 0 else None
        return None

    @cached_property
    def metres_per_pixel(self) -> float | None:
        """The side of a square with the ground area of the central pixel."""
        if self.footprint is None:
            return None
        corners = np.array([[0, 0], [1, 0], [0, 1]]) + np.array([self.width, self.height]) / 2
        origin, right, below = geocentric(pixels_to_lonlat(corners, self.georeferencing))
        return float(f"{math.sqrt(np.linalg.norm(np.cross(right - origin, below - origin))):.6g}")

    def lattice(self) -> list[list[list[float]]] | None:
        """Longitudes and latitudes close enough together to interpolate between, row by row."""
        if self.footprint is None:
            return None
        columns, rows = np.meshgrid(*(np.linspace(0, side, _LATTICE) for side in (self.width, self.height)))
        points = pixels_to_lonlat(np.column_stack([columns.ravel(), rows.ravel()]), self.georeferencing)
        return list(near_longitude(points, points[0, 0]).round(7).reshape(_LATTICE, _LATTICE, 2).tolist())


def read_grid(dataset: DatasetReader, sidecars: Sidecars = _NO_SIDECARS, *, crs: CRS | None = None) -> Grid:
    """As in GDAL, an .aux.xml outranks the raster, and the raster a world file. `crs` is the last resort."""
    points, points_crs = dataset.gcps
    gcps = sidecars.gcps or tuple(
        ControlPoint(column=point.col, row=point.row, x=point.x, y=point.y, z=point.z or 0)
        for point in points
    )
    own = None if dataset.transform.is_identity or dataset.transform.is_degenerate else dataset.transform
    transform = sidecars.transform or (None if sidecars.gcps else own or sidecars.world)
    crs = sidecars.crs or (dataset.crs if transform else points_crs) or sidecars.prj or crs
    georeferencing = Georeferencing(
        crs=crs.to_wkt(version="WKT2_2019") if crs and (transform or gcps) else None,
        transform=transform[:6] if transform else None,
        gcps=() if transform else gcps,
        rpcs=sidecars.rpcs or dataset.tags(ns="RPC") or None,
    )
    return Grid(dataset.width, dataset.height, georeferencing)


def offset_within(grid: Grid, other: Grid, *, tolerance: float) -> tuple[int, int] | None:
    """The other's pixel at which a grid begins, if their pixels coincide to within `tolerance` of one."""
    inner, outer = grid.georeferencing, other.georeferencing
    if not (inner.transform and outer.transform and same_crs(inner, outer)):
        return None
    corners = np.array([[0, grid.width, 0], [0, 0, grid.height]])
    offsets = np.array(~Affine(*outer.transform) @ Affine(*inner.transform) @ tuple(corners)) - corners
    x, y = np.round(offsets[:, 0]).astype(int).tolist()
    return (x, y) if np.abs(offsets.T - (x, y)).max() <= tolerance else None


def same_crs(one: Georeferencing, other: Georeferencing) -> bool:
    if one.crs == other.crs:
        return True
    return bool(one.crs and other.crs and CRS.from_wkt(one.crs) == CRS.from_wkt(other.crs))


def pixels_to_lonlat(pixels: Points, georeferencing: Georeferencing) -> Points:
    columns, rows = pixels.T
    if georeferencing.crs is None:
        rpcs = RPC.from_gdal(georeferencing.rpcs)
        # With no terrain model, the ground is taken to lie at the RPCs' mean height.
        with RPCTransformer(rpcs, RPC_HEIGHT=rpcs.height_off, RPC_PIXEL_ERROR_THRESHOLD=0.001) as model:
            return np.column_stack(model.xy(rows, columns, offset="ul"))
    crs = CRS.from_wkt(georeferencing.crs)
    if georeferencing.transform:
        ground = Affine(*georeferencing.transform) @ (columns, rows)
    else:
        gcps = control_points(georeferencing)
        if crs.is_geographic:
            for point in gcps:
                point.x -= 360 * round((point.x - gcps[0].x) / 360)
        with GCPTransformer(gcps) as model:
            ground = model.xy(rows, columns, offset="ul")
    return np.column_stack(warp.transform(crs, LONLAT, *ground))


def control_points(georeferencing: Georeferencing, x: int = 0, y: int = 0) -> list[GroundControlPoint]:
    return [
        GroundControlPoint(gcp.row - y, gcp.column - x, gcp.x, gcp.y, gcp.z) for gcp in georeferencing.gcps
    ]


def near_longitude(lonlat: Points, longitude: float | NDArray[np.float64]) -> Points:
    """The same places, with longitudes within 180° of the one given."""
    turns = np.round((lonlat[:, 0] - longitude) / 360)
    return np.column_stack([lonlat[:, 0] - 360 * turns, lonlat[:, 1]])


def geocentric(lonlat: Points) -> NDArray[np.float64]:
    """(points, 3) metres from the centre of the Earth."""
    longitudes, latitudes = near_longitude(lonlat, 0)[:, 0], lonlat[:, 1].clip(-90, 90)
    heights = np.zeros(len(lonlat))
    return np.column_stack(warp.transform(LONLAT, _GEOCENTRIC, longitudes, latitudes, heights))


def placement(place: Georeferencing, x: int = 0, y: int = 0) -> dict[str, Any]:
    """What `rasterio.open` takes to put a raster's corner at a pixel of a scene."""
    if place.transform:
        return {"crs": place.crs, "transform": Affine(*place.transform) @ Affine.translation(x, y)}
    points = control_points(place, x, y)
    return {"crs": place.crs or CRS(), "gcps": points} if points else {}
