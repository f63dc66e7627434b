"""A delivery with a file for each band, read as one raster."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
from rasterio.windows import Window

from tilewise.errors import InvalidInputError
from tilewise.raster.bands import BandRoles, overridden
from tilewise.raster.naming import band_of, colour_bands, scene_name
from tilewise.raster.source import check_row
from tilewise.raster.strips import Raster, Strip


class Stack(Raster):
    """In the order of the bands' numbers. A pixel holds data if it does in the red, green and blue files."""

    def __init__(self, files: Sequence[Raster], *, bands: Sequence[int] | None) -> None:
        self._files = sorted(files, key=lambda file: band_of(file.header.name) or (0, ""))
        headers = [file.header for file in self._files]
        first, names = headers[0], [header.name for header in headers]
        for other in headers:
            if other.bands != 1 or other.grid != first.grid or not other.interpolates:
                raise InvalidInputError(
                    f"{first.name} and {other.name} cannot be bands of one scene: each must be one grey "
                    "band, on one grid. Import them one at a time."
                )
        red, green, blue = (names.index(colour) + 1 for colour in colour_bands(names))
        name, roles = scene_name(first.name), BandRoles((red, green, blue))
        self.header = replace(
            first,
            name=name,
            roles=overridden(roles, bands, count=len(files), name=name) if bands else roles,
            dtype=np.result_type(*(header.dtype for header in headers)),
            descriptions=tuple((band_of(own) or (0, None))[1] for own in names),
        )
        check_row(name, width=first.grid.width, pixel_bytes=self.header.pixel_bytes)

    def strips(self, window: Window | None = None) -> Generator[Strip, None, None]:
        with ExitStack() as stack:
            streams = [stack.enter_context(closing(file.strips(window))) for file in self._files]
            for strips in zip(*streams, strict=True):
                valid = np.all([strips[band].valid for band in self.header.roles.shown], axis=0)
                yield Strip(strips[0].top, np.concatenate([strip.values for strip in strips]), valid)
