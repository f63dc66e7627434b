"""The grid that a scene is stored on: one for both dates of a pair, at the working resolution."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio
import shapely
from affine import Affine
from numpy.typing import NDArray
from rasterio import warp
from rasterio.crs import CRS
from rasterio.enums import Resampling
from rasterio.rpc import RPC
from rasterio.windows import Window
from shapely import Polygon
from shapely.affinity import translate

from tilewise.errors import InvalidInputError
from tilewise.raster.description import Georeferencing, Original
from tilewise.raster.gdal import open_dataset
from tilewise.raster.grid import (
    LONLAT,
    Grid,
    Points,
    geocentric,
    near_longitude,
    offset_within,
    pixels_to_lonlat,
    same_crs,
)
from tilewise.raster.source import check_size
from tilewise.raster.storage import create_raster
from tilewise.raster.strips import STRIP_HEIGHT, Header, Raster, Strip

_MOST_THREADS = 4
_SAME_RESOLUTION = 1.001
_SAME_POSITION = 0.01
"""In pixels."""
_NEAR_POSITION = 0.25
_NEAR_RESOLUTION = 1.25
"""A scene this close to the working resolution keeps its own pixels."""
_MOST_ENLARGEMENT = 4


def own_grid(dates: Sequence[Header]) -> Grid:
    return common_grid(*dates) if len(dates) == 2 else dates[0].grid


def at_resolution(grid: Grid, metres: float | None, *, name: str) -> Grid:
    """The same ground at about `metres` to a pixel, if the grid is placed on the ground."""
    own = grid.metres_per_pixel
    if metres is None or own is None or max(own / metres, metres / own) <= _NEAR_RESOLUTION:
        return grid
    if own / metres > _MOST_ENLARGEMENT:
        raise InvalidInputError(
            f"{name} has pixels of {own:.3g} m, over {_MOST_ENLARGEMENT} times the project's {metres:g} m, "
            "and would show nothing at that scale. Put it in a project with a coarser resolution."
        )
    grid = _crop(grid, to=grid.footprint) or grid
    factor = metres / (grid.metres_per_pixel or own)
    width, height = (max(round(side / factor), 1) for side in (grid.width, grid.height))
    check_size(f"At {metres:g} m, {name}", width=width, height=height)
    scaled = Affine(*grid.georeferencing.transform or ()) @ Affine.scale(factor)
    return Grid(width, height, Georeferencing(crs=grid.georeferencing.crs, transform=scaled[:6]))


def original_of(grid: Grid, own: Grid) -> Original | None:
    """How to get from the pixels of a user's raster to those of the scene that was made of it."""
    was, now = own.georeferencing, grid.georeferencing
    if (
        grid.footprint is None
        or grid == own
        or _window_of(grid, within=own) == Window(0, 0, own.width, own.height)
    ):
        return None
    to_pixels = ~Affine(*now.transform or ())
    if was.transform and same_crs(was, now):
        return Original(width=own.width, height=own.height, to_scene=(to_pixels @ Affine(*was.transform))[:6])
    lattice = np.indices((5, 5)).reshape(2, -1).T / 4 * (own.width, own.height)
    ground = _in_crs(pixels_to_lonlat(lattice, was), CRS.from_wkt(now.crs), near=(~to_pixels).c)
    placed, terms = np.column_stack(to_pixels @ tuple(ground.T)), np.column_stack([lattice, np.ones(25)])
    fitted = np.linalg.lstsq(terms, placed)[0]
    fits = np.abs(terms @ fitted - placed).max() <= _NEAR_POSITION
    return Original(width=own.width, height=own.height, to_scene=fitted.T.ravel().tolist() if fits else None)


def part_of(grid: Grid, window: Window) -> Grid:
    moved = Affine(*grid.georeferencing.transform or ()) @ Affine.translation(window.col_off, window.row_off)
    return Grid(window.width, window.height, Georeferencing(crs=grid.georeferencing.crs, transform=moved[:6]))


def common_grid(before: Header, after: Header) -> Grid:
    """The grid of the finer raster, cropped to the overlap."""
    first, second = before.grid, after.grid
    names = f"{before.name} and {after.name}"
    if first == second:
        return first
    if first.metres_per_pixel is None and second.metres_per_pixel is None:
        one, other = first.georeferencing, second.georeferencing
        if one.transform and other.transform and offset_within(first, second, tolerance=0.5) != (0, 0):
            raise InvalidInputError(f"{names} lie in different places, but in no known CRS. Give their CRS.")
        if (first.width, first.height) != (second.width, second.height):
            raise InvalidInputError(
                f"{names} differ in size ({first.width} × {first.height} and {second.width} × "
                f"{second.height} pixels) and have no georeferencing to align them by. "
                "Georeference both, or crop them to the same ground and size."
            )
        return first
    if first.metres_per_pixel is None or second.metres_per_pixel is None:
        placed, unplaced = (before, after) if second.metres_per_pixel is None else (after, before)
        raise InvalidInputError(
            f"{placed.name} is georeferenced but {unplaced.name} is not, so they cannot be "
            "aligned. Georeference both, or neither."
        )
    if second.metres_per_pixel * _SAME_RESOLUTION < first.metres_per_pixel:
        first, second = second, first
    grid = _crop(first, to=_overlap(first.footprint, second.footprint))
    if grid is None:
        centres = geocentric(shapely.get_coordinates(shapely.centroid([first.footprint, second.footprint])))
        raise InvalidInputError(
            f"{names} do not overlap (their centres are {_kilometres(*centres):,.1f} km apart). "
            "Check the pairing."
        )
    return grid


def _kilometres(start: NDArray[np.float64], end: NDArray[np.float64]) -> float:
    """Along the ground, between geocentric points."""
    return float(6371 * np.arctan2(np.linalg.norm(np.cross(start, end)), start @ end))


def _overlap(first: Polygon, second: Polygon) -> shapely.Geometry:
    turns = round((first.centroid.x - second.centroid.x) / 360)
    return shapely.make_valid(first) & shapely.make_valid(translate(second, xoff=360 * turns))


def _crop(grid: Grid, *, to: shapely.Geometry) -> Grid | None:
    """None if not one pixel is left. A grid that has no transform gives way to a north-up one in UTM."""
    if to.area == 0:
        return None
    lonlat = shapely.get_coordinates(to)
    if grid.georeferencing.crs and grid.georeferencing.transform:
        crs, transform = CRS.from_wkt(grid.georeferencing.crs), Affine(*grid.georeferencing.transform)
    else:
        longitude, latitude = lonlat[0]
        crs = CRS.from_epsg((32601 if latitude >= 0 else 32701) + int((longitude + 180) % 360 // 6))
        metres = grid.metres_per_pixel or 1
        transform = Affine.scale(metres, -metres)
    pixels = np.column_stack(~transform @ tuple(_in_crs(lonlat, crs, near=transform.c).T))
    corner = np.round(pixels.min(axis=0))
    width, height = (np.round(pixels.max(axis=0)) - corner).astype(int).tolist()
    if min(width, height) < 1:
        return None
    cropped = transform @ Affine.translation(*corner)
    return Grid(width, height, Georeferencing(crs=crs.to_wkt(version="WKT2_2019"), transform=cropped[:6]))


def _in_crs(lonlat: Points, crs: CRS, *, near: float) -> Points:
    ground = np.column_stack(warp.transform(LONLAT, crs, *lonlat.T))
    return near_longitude(ground, near) if crs.is_geographic else ground


def strips_on(grid: Grid, raster: Raster, *, scratch: Path | None) -> Generator[Strip, None, None]:
    """The raster's own values if its pixels coincide with the grid's; otherwise resampled."""
    if raster.header.grid == grid or grid.footprint is None:
        return raster.strips()
    window = _window_of(grid, within=raster.header.grid)
    return raster.strips(window) if window else _resampled(grid, raster, scratch=scratch)


def _window_of(grid: Grid, *, within: Grid) -> Window | None:
    corner = offset_within(grid, within, tolerance=_SAME_POSITION)
    if corner is None:
        return None
    x, y = corner
    fits = 0 <= x <= within.width - grid.width and 0 <= y <= within.height - grid.height
    return Window(x, y, grid.width, grid.height) if fits else None


def _resampled(grid: Grid, raster: Raster, *, scratch: Path | None) -> Generator[Strip, None, None]:
    header = raster.header
    bands, placement = header.bands, header.grid.georeferencing
    options = {} if placement.crs else {"RPC_HEIGHT": RPC.from_gdal(placement.rpcs).height_off}
    scale = min((header.grid.metres_per_pixel or 1) / (grid.metres_per_pixel or 1), 1)
    with TemporaryDirectory(dir=scratch) as folder:
        # The warper needs random access, and a mask so that nodata does not bleed into its neighbours.
        copy = Path(folder, "masked.tif")
        with create_raster(copy, like=header, grid=header.grid) as writer:
            for strip in raster.strips():
                writer.write(strip)
        with closing(open_dataset(copy)) as dataset:
            for top in range(0, grid.height, STRIP_HEIGHT):
                rows = min(STRIP_HEIGHT, grid.height - top)
                values = np.zeros((bands + 1, rows, grid.width), dtype=header.dtype)
                warp.reproject(
                    rasterio.band(dataset, list(dataset.indexes)),
                    values,
                    dst_crs=grid.georeferencing.crs,
                    dst_transform=Affine(*grid.georeferencing.transform or ()) @ Affine.translation(0, top),
                    dst_alpha=bands + 1,
                    resampling=Resampling.cubic if header.interpolates else Resampling.nearest,
                    num_threads=min(os.cpu_count() or 1, _MOST_THREADS),
                    # Left to guess, GDAL takes a thin, rotated strip for a reduction and blurs it.
                    XSCALE=scale,
                    YSCALE=scale,
                    **options,
                )
                yield Strip(top, values[:-1], values[-1] != 0)
