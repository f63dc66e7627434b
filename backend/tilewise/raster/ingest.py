"""Turning a user's raster, or pair of rasters, into a stored scene and its tiles, in one pass."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np

from tilewise.errors import InvalidInputError
from tilewise.raster.acquisition import acquisition_time
from tilewise.raster.alignment import at_resolution, original_of, own_grid, strips_on
from tilewise.raster.colour import ValueSample
from tilewise.raster.description import DateDescription, RasterSummary, SceneDescription
from tilewise.raster.grid import Grid
from tilewise.raster.inspection import inspect_raster
from tilewise.raster.source import Source, open_raster
from tilewise.raster.storage import create_raster
from tilewise.raster.strips import SourceRaster, Strip
from tilewise.raster.tiling import TileCounter, TileGrid

_SHARE_BEFORE_OVERVIEWS = 0.7


@dataclass(frozen=True)
class IngestedScene:
    description: SceneDescription
    tiles: TileGrid


@dataclass(frozen=True)
class RasterCheck:
    summary: RasterSummary
    description: SceneDescription
    tile_count: int


def ingest_scene(
    sources: Sequence[Source],
    destinations: Sequence[Path],
    *,
    tile_size: int,
    progress: Callable[[float], None],
    resolution: float | None = None,
) -> IngestedScene:
    """Store one raster, or before and after on one grid. A failure, even in `progress`, leaves no file."""
    if len(sources) not in (1, 2) or len(destinations) != len(sources):
        raise ValueError("A scene has one or two sources, and a destination for each.")
    try:
        return _ingest(sources, destinations, tile_size=tile_size, progress=progress, resolution=resolution)
    except BaseException:
        for path in destinations:
            path.unlink(missing_ok=True)
        raise


def check_raster(source: Source, *, tile_size: int) -> RasterCheck:
    """Read every pixel as ingest does, and raise what it would, but write nothing."""
    scene = _ingest([source], [], tile_size=tile_size, progress=lambda _: None)
    return RasterCheck(inspect_raster(source), scene.description, len(scene.tiles.windows))


def _ingest(
    sources: Sequence[Source],
    destinations: Sequence[Path],
    *,
    tile_size: int,
    progress: Callable[[float], None],
    resolution: float | None = None,
) -> IngestedScene:
    with ExitStack() as stack:
        rasters = [SourceRaster(source, stack.enter_context(open_raster(source))) for source in sources]
        own = own_grid(rasters)
        grid = at_resolution(own, resolution, name=sources[-1].name)
        counter = TileCounter(sources[0].name, width=grid.width, height=grid.height, tile_size=tile_size)
        surveys = [_Survey(raster, grid) for raster in rasters]
        writers = [
            stack.enter_context(create_raster(path, like=raster, grid=grid))
            for path, raster in zip(destinations, rasters, strict=False)
        ]
        scratch = destinations[0].parent if destinations else None
        streams = [stack.enter_context(closing(strips_on(grid, each, scratch=scratch))) for each in rasters]
        for strips in zip(*streams, strict=True):
            for survey, strip in zip(surveys, strips, strict=True):
                survey.add(strip)
            for writer, strip in zip(writers, strips, strict=False):
                writer.write(strip)
            valid = reduce(np.logical_and, (strip.valid for strip in strips))
            counter.add(strips[0].top, valid)
            progress(_SHARE_BEFORE_OVERVIEWS * (strips[0].top + len(valid)) / grid.height)
        tiles = counter.tiles()
        if not len(tiles.windows):
            raise _no_data(sources)
        for done, writer in enumerate(writers, start=1):
            writer.build_overviews()
            progress(1 - (1 - _SHARE_BEFORE_OVERVIEWS) * (1 - done / len(writers)))
        dates = tuple(survey.description() for survey in surveys)
        description = SceneDescription(
            width=grid.width,
            height=grid.height,
            georeferenced=grid.footprint is not None,
            metres_per_pixel=grid.metres_per_pixel,
            acquired=dates[-1].acquired,
            georeferencing=grid.georeferencing,
            lonlat=grid.lattice(),
            dates=dates,
            original=original_of(grid, own),
        )
        return IngestedScene(description, tiles)


class _Survey:
    """Learns how to show one date from its strips as they pass."""

    def __init__(self, raster: SourceRaster, grid: Grid) -> None:
        self._raster = raster
        self._sample = None if raster.roles.ready_to_show else ValueSample(pixels=grid.width * grid.height)
        self._masked = False

    def add(self, strip: Strip) -> None:
        self._masked = self._masked or not strip.valid.all()
        if self._sample:
            self._sample.add(strip.values, strip.valid, bands=self._raster.roles.shown)

    def description(self) -> DateDescription:
        return DateDescription(
            bands=self._raster.dataset.count,
            rgb_bands=self._raster.roles.rgb,
            stretch=self._sample.stretch() if self._sample else None,
            palette=self._raster.roles.colours,
            masked=self._masked,
            acquired=acquisition_time(self._raster.dataset),
        )


def _no_data(sources: Sequence[Source]) -> InvalidInputError:
    if len(sources) == 1:
        return InvalidInputError(
            f"{sources[0].name} holds no data: every pixel is nodata. "
            "Check its nodata value and mask, or export the area again."
        )
    return InvalidInputError(
        f"{sources[0].name} and {sources[1].name} share no data: every pixel is nodata on one date or both. "
        "Check the pairing, and their nodata values and masks."
    )
