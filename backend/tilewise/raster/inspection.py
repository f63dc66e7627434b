"""What a raster's header says, and whether ingest would refuse it for that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rasterio.crs import CRS

from tilewise.raster.alignment import at_resolution, own_grid
from tilewise.raster.delivery import Date, Delivery, open_date
from tilewise.raster.description import RasterSummary
from tilewise.raster.grid import Grid
from tilewise.raster.strips import Header


@dataclass(frozen=True)
class ScenePlan:
    grid: Grid
    own_metres_per_pixel: float | None
    bytes_per_pixel: int


def inspect_raster(date: Date) -> RasterSummary:
    header = _header(date)
    grid, nodata = header.grid, header.nodata
    wkt, footprint = grid.georeferencing.crs, grid.footprint
    return RasterSummary(
        driver=header.driver,
        width=grid.width,
        height=grid.height,
        bands=header.bands,
        dtype=header.dtype.name,
        crs=_crs_name(wkt) if wkt else None,
        georeferenced=footprint is not None,
        lacks_crs=_lacks_crs(grid),
        metres_per_pixel=grid.metres_per_pixel,
        rgb_bands=list(header.roles.rgb),
        nodata=nodata if nodata is not None and math.isfinite(nodata) else None,
        acquired=header.acquired,
        footprint=list(footprint.simplify(footprint.length / 1000).exterior.coords) if footprint else None,
        notes=_notes(header),
    )


def plan_scene(dates: Sequence[Date], *, resolution: float | None = None) -> ScenePlan:
    """Raises if the headers show that a raster, or a pair, cannot be put on a grid."""
    headers = [_header(date) for date in dates]
    own = own_grid(headers)
    return ScenePlan(
        grid=at_resolution(own, resolution, name=headers[-1].name),
        own_metres_per_pixel=own.metres_per_pixel,
        bytes_per_pixel=sum(header.pixel_bytes for header in headers),
    )


def _header(date: Date) -> Header:
    files = (*date.parts, *date.pan, *date.sidecars) if isinstance(date, Delivery) else (date,)
    found = [file.path.stat() for file in files if file.path.is_file()]
    return _remembered(date, tuple((status.st_size, status.st_ctime_ns) for status in found))


@lru_cache(maxsize=4096)
def _remembered(date: Date, _versions: object) -> Header:
    """A plan is made again at each correction, and asks for each header several times."""
    with open_date(date) as raster:
        return raster.header


@lru_cache(maxsize=64)
def _crs_name(wkt: str) -> str:
    crs = CRS.from_wkt(wkt)
    authority = crs.to_authority()
    return ":".join(authority) if authority else crs.to_proj4() or "local"


def _lacks_crs(grid: Grid) -> bool:
    placement = grid.georeferencing
    return placement.transform is not None and not (placement.crs or placement.rpcs)


def _notes(raster: Header) -> list[str]:
    notes = []
    placement, roles = raster.grid.georeferencing, raster.roles
    if _lacks_crs(raster.grid):
        notes.append("It has a transform but no CRS. Give one, or a .prj, or its labels export in pixels.")
    elif raster.grid.footprint is None:
        notes.append("It is not georeferenced, so its labels export in pixels.")
    elif placement.crs is None:
        notes.append("It is placed by RPCs with no terrain model, so positions are approximate.")
    elif placement.gcps:
        notes.append(f"It is placed by {len(placement.gcps)} control points, so positions are approximate.")
    if roles.presumed:
        notes.append(f"Its bands name no colours; their order is presumed to be {roles.presumed}.")
    if roles.palette:
        notes.append("It is shown in the colours of its palette.")
    if roles.alpha:
        notes.append(f"Band {roles.alpha} is alpha: where it is 0, there is no data.")
    if raster.dtype.kind == "c":
        notes.append("Its values are complex; their magnitude is shown.")
    if not roles.ready_to_show:
        notes.append("It is stretched to 8 bits for display and learning; its stored values are unchanged.")
    return notes
