"""Turning a user's raster, or pair of rasters, into a stored scene and its tiles."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tilewise.raster.alignment import at_resolution, original_of, own_grid, strips_on
from tilewise.raster.comparison import residual_shift, shown_alike
from tilewise.raster.delivery import Date, open_date
from tilewise.raster.description import DateDescription, RasterSummary, SceneDescription
from tilewise.raster.gdal import open_dataset
from tilewise.raster.inspection import inspect_raster
from tilewise.raster.registration import ShiftField
from tilewise.raster.shifting import shifted_strips
from tilewise.raster.strips import Strip
from tilewise.raster.survey import store_strips, stored_strips
from tilewise.raster.tiling import TileGrid

_SHARE_BEFORE_SHIFTING = 0.7
_GROSS_SHIFT = 8.0
"""In pixels. Plain pictures that are further apart than this were not aligned after all."""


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
    sources: Sequence[Date],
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


def check_raster(source: Date, *, tile_size: int) -> RasterCheck:
    """Read every pixel as ingest does, and raise what it would, but write nothing."""
    scene = _ingest([source], [], tile_size=tile_size, progress=lambda _: None)
    return RasterCheck(inspect_raster(source), scene.description, len(scene.tiles.windows))


def _ingest(
    sources: Sequence[Date],
    destinations: Sequence[Path],
    *,
    tile_size: int,
    progress: Callable[[float], None],
    resolution: float | None = None,
) -> IngestedScene:
    scratch = destinations[0].parent if destinations else None
    with ExitStack() as stack:
        rasters = [stack.enter_context(open_date(source, scratch=scratch)) for source in sources]
        headers = [raster.header for raster in rasters]
        grid = at_resolution(own_grid(headers), resolution, name=headers[-1].name)
        store = partial(store_strips, headers=headers, grid=grid, tile_size=tile_size)
        share = 1 if len(sources) == 1 else _SHARE_BEFORE_SHIFTING
        streams = [strips_on(grid, raster, scratch=scratch) for raster in rasters]
        dates, tiles = store(streams, destinations, progress=lambda done: progress(share * done))
        registration = None
        if len(sources) == 2:
            shift = residual_shift(destinations, dates, grid)
            # Plain pictures of one size were aligned and balanced by whoever made them.
            prepared = grid.footprint is None and all(header.roles.ready_to_show for header in headers)
            corrected = shift is not None and shift.matters and (shift.median >= _GROSS_SHIFT or not prepared)
            if shift and corrected:
                with _shifted(destinations, dates, shift, interpolates=headers[0].interpolates) as streams:
                    dates, tiles = store(
                        streams, destinations[:1], progress=lambda done: progress(share + (1 - share) * done)
                    )
            registration = shift.report(corrected=corrected) if shift else None
            dates = dates if prepared else shown_alike(destinations, dates, grid)
            progress(1)
    description = SceneDescription(
        width=grid.width,
        height=grid.height,
        georeferenced=grid.footprint is not None,
        metres_per_pixel=grid.metres_per_pixel,
        acquired=dates[-1].acquired,
        georeferencing=grid.georeferencing,
        lonlat=grid.lattice(),
        dates=dates,
        original=original_of(grid, headers[-1].grid),
        registration=registration,
    )
    return IngestedScene(description, tiles)


@contextmanager
def _shifted(
    paths: Sequence[Path], dates: Sequence[DateDescription], shift: ShiftField, *, interpolates: bool
) -> Iterator[list[Generator[Strip, None, None]]]:
    """Both stored dates, with before set aside and moved. After stays, since labels are drawn on it."""
    with TemporaryDirectory(dir=paths[0].parent) as folder:
        unmoved = paths[0].replace(Path(folder, "unmoved.tif"))
        with closing(open_dataset(unmoved)) as before, closing(open_dataset(paths[1])) as after:
            yield [
                shifted_strips(before, shift, masked=dates[0].masked, interpolates=interpolates),
                stored_strips(after, masked=dates[1].masked),
            ]
