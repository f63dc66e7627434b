"""One pass over a scene's strips: storing them, counting tiles, and learning how to show each date."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from functools import reduce
from pathlib import Path

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from tilewise.errors import InvalidInputError
from tilewise.raster.colour import ValueSample
from tilewise.raster.description import DateDescription
from tilewise.raster.grid import Grid
from tilewise.raster.storage import create_raster
from tilewise.raster.strips import STRIP_HEIGHT, Header, Strip
from tilewise.raster.tiling import TileCounter, TileGrid

_SHARE_BEFORE_OVERVIEWS = 0.7


def store_strips(
    streams: Sequence[Generator[Strip, None, None]],
    destinations: Sequence[Path],
    *,
    headers: Sequence[Header],
    grid: Grid,
    tile_size: int,
    progress: Callable[[float], None],
) -> tuple[tuple[DateDescription, ...], TileGrid]:
    """Dates past the last destination are read, but not written."""
    with ExitStack() as stack:
        counter = TileCounter(headers[0].name, width=grid.width, height=grid.height, tile_size=tile_size)
        surveys = [_Survey(header, grid) for header in headers]
        writers = [
            stack.enter_context(create_raster(path, like=header, grid=grid))
            for path, header in zip(destinations, headers, strict=False)
        ]
        for strips in zip(*(stack.enter_context(closing(stream)) for stream in streams), strict=True):
            for survey, strip in zip(surveys, strips, strict=True):
                survey.add(strip)
            for writer, strip in zip(writers, strips, strict=False):
                writer.write(strip)
            valid = reduce(np.logical_and, (strip.valid for strip in strips))
            counter.add(strips[0].top, valid)
            progress(_SHARE_BEFORE_OVERVIEWS * (strips[0].top + len(valid)) / grid.height)
        tiles = counter.tiles()
        if not len(tiles.windows):
            raise _no_data(headers)
        for done, writer in enumerate(writers, start=1):
            writer.build_overviews()
            progress(1 - (1 - _SHARE_BEFORE_OVERVIEWS) * (1 - done / len(writers)))
        return tuple(survey.description() for survey in surveys), tiles


def stored_strips(stored: DatasetReader, *, masked: bool) -> Generator[Strip, None, None]:
    for top in range(0, stored.height, STRIP_HEIGHT):
        rows = Window(0, top, stored.width, min(STRIP_HEIGHT, stored.height - top))
        valid = stored.read_masks(1, window=rows) > 0 if masked else np.ones((rows.height, rows.width), bool)
        yield Strip(top, stored.read(window=rows), valid)


class _Survey:
    def __init__(self, header: Header, grid: Grid) -> None:
        self._header = header
        self._sample = None if header.roles.ready_to_show else ValueSample(pixels=grid.width * grid.height)
        self._masked = False

    def add(self, strip: Strip) -> None:
        self._masked = self._masked or not strip.valid.all()
        if self._sample:
            self._sample.add(strip.values, strip.valid, bands=self._header.roles.shown)

    def description(self) -> DateDescription:
        return DateDescription(
            bands=self._header.bands,
            rgb_bands=self._header.roles.rgb,
            stretch=self._sample.stretch() if self._sample else None,
            palette=self._header.roles.colours,
            masked=self._masked,
            acquired=self._header.acquired,
        )


def _no_data(dates: Sequence[Header]) -> InvalidInputError:
    if len(dates) == 1:
        return InvalidInputError(
            f"{dates[0].name} holds no data: every pixel is nodata. "
            "Check its nodata value and mask, or export the area again."
        )
    return InvalidInputError(
        f"{dates[0].name} and {dates[1].name} share no data: every pixel is nodata on one date or both. "
        "Check the pairing, and their nodata values and masks."
    )
