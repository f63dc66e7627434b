"""What a raster's header says, and whether ingest would refuse it for that."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from rasterio.crs import CRS

from tilewise.raster.acquisition import acquisition_time
from tilewise.raster.alignment import at_resolution, own_grid
from tilewise.raster.description import RasterSummary
from tilewise.raster.grid import Grid
from tilewise.raster.source import Source, open_raster
from tilewise.raster.strips import SourceRaster


@dataclass(frozen=True)
class ScenePlan:
    grid: Grid
    own_metres_per_pixel: float | None
    bytes_per_pixel: int


def inspect_raster(source: Source) -> RasterSummary:
    with open_raster(source) as dataset:
        raster = SourceRaster(source, dataset)
        wkt = raster.grid.georeferencing.crs
        return RasterSummary(
            driver=dataset.driver,
            width=dataset.width,
            height=dataset.height,
            bands=dataset.count,
            dtype=dataset.dtypes[0],
            crs=_crs_name(CRS.from_wkt(wkt)) if wkt else None,
            georeferenced=raster.grid.footprint is not None,
            metres_per_pixel=raster.grid.metres_per_pixel,
            rgb_bands=raster.roles.rgb,
            nodata=dataset.nodata if dataset.nodata is not None and math.isfinite(dataset.nodata) else None,
            acquired=acquisition_time(dataset),
            notes=_notes(raster),
        )


def plan_scene(sources: Sequence[Source], *, resolution: float | None = None) -> ScenePlan:
    """Raises if the headers show that a raster, or a pair, cannot be put on a grid."""
    with ExitStack() as stack:
        rasters = [SourceRaster(source, stack.enter_context(open_raster(source))) for source in sources]
        own = own_grid(rasters)
        return ScenePlan(
            grid=at_resolution(own, resolution, name=sources[-1].name),
            own_metres_per_pixel=own.metres_per_pixel,
            bytes_per_pixel=sum(raster.dataset.count * raster.dtype.itemsize for raster in rasters),
        )


def _crs_name(crs: CRS) -> str:
    authority = crs.to_authority()
    return ":".join(authority) if authority else crs.to_proj4() or "local"


def _notes(raster: SourceRaster) -> list[str]:
    notes = []
    placement, roles = raster.grid.georeferencing, raster.roles
    if raster.grid.footprint is None:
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
