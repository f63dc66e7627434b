"""The parts of a delivery, read as one raster."""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from itertools import accumulate

import numpy as np
from affine import Affine
from rasterio import windows
from rasterio.windows import Window

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.raster.grid import Grid, offset_within
from tilewise.raster.naming import MAX_PARTS, part_position, whole_name
from tilewise.raster.source import Source, check_row, check_size
from tilewise.raster.strips import STRIP_HEIGHT, Header, Raster, SourceRaster, Strip

_SAME_POSITION = 0.1
"""In pixels. World files round their numbers."""


class Mosaic(Raster):
    """Only the parts that a strip crosses are open. Where parts overlap, the later one's data shows."""

    def __init__(
        self, parts: Sequence[Source], open_part: Callable[[Source], AbstractContextManager[SourceRaster]]
    ) -> None:
        if len(parts) > MAX_PARTS:
            raise TooLargeError(
                f"{whole_name(parts[0].name)} has {len(parts):,} parts; the limit is {MAX_PARTS:,}. "
                "Import a VRT of them."
            )
        self._parts = sorted(parts, key=lambda part: part_position(part.file_name) or (0, 0))
        self._open_part = open_part
        headers = []
        for part in self._parts:
            with open_part(part) as raster:
                headers.append(raster.header)
        first = headers[0]
        for other in headers:
            if (other.bands, other.dtype, other.roles) != (first.bands, first.dtype, first.roles):
                raise _misfit(first, other, "their bands differ")
        placement = first.grid.georeferencing
        corners = _by_transform(headers) if placement.transform else _by_name(self._parts, headers)
        left, top = (min(along) for along in zip(*corners, strict=True))
        self._windows = [
            Window(x - left, y - top, header.grid.width, header.grid.height)
            for (x, y), header in zip(corners, headers, strict=True)
        ]
        whole, name = windows.union(*self._windows), whole_name(first.name)
        check_size(name, width=whole.width, height=whole.height)
        check_row(name, width=whole.width, pixel_bytes=first.pixel_bytes)
        if placement.transform:
            moved = Affine(*placement.transform) @ Affine.translation(left, top)
            placement = placement.model_copy(update={"transform": moved[:6]})
        self.header = replace(first, name=name, grid=Grid(int(whole.width), int(whole.height), placement))

    def strips(self, window: Window | None = None) -> Generator[Strip, None, None]:
        x, y, width, height = self._extent(window)
        opened: dict[int, tuple[ExitStack, SourceRaster]] = {}
        try:
            for top in range(0, height, STRIP_HEIGHT):
                rows = Window(x, y + top, width, min(STRIP_HEIGHT, height - top))
                crossed = [n for n, place in enumerate(self._windows) if windows.intersect(place, rows)]
                for done in opened.keys() - crossed:
                    opened.pop(done)[0].close()
                values = np.zeros((self.header.bands, rows.height, width), self.header.dtype)
                valid = np.zeros((rows.height, width), bool)
                for index in crossed:
                    if index not in opened:
                        stack = ExitStack()
                        opened[index] = stack, stack.enter_context(self._open_part(self._parts[index]))
                    shared = windows.intersection(self._windows[index], rows)
                    own, holds = opened[index][1].read(_relative(shared, self._windows[index]))
                    place = _relative(shared, rows).toslices()
                    np.copyto(values[:, *place], own, where=holds)
                    valid[place] |= holds
                yield Strip(top, values, valid)
        finally:
            for stack, _ in opened.values():
                stack.close()


def _relative(window: Window, origin: Window) -> Window:
    return Window(
        window.col_off - origin.col_off, window.row_off - origin.row_off, window.width, window.height
    )


def _by_transform(headers: Sequence[Header]) -> list[tuple[int, int]]:
    corners: list[tuple[int, int]] = []
    for header in headers:
        corner = offset_within(header.grid, headers[0].grid, tolerance=_SAME_POSITION)
        if corner is None:
            raise _misfit(headers[0], header, "their pixels are not on one grid")
        if corner in corners:
            raise _misfit(headers[corners.index(corner)], header, "they lie in the same place")
        corners.append(corner)
    return corners


def _by_name(parts: Sequence[Source], headers: Sequence[Header]) -> list[tuple[int, int]]:
    """Parts that were cut from an image before it was rectified share its RPCs, which count from R1C1."""
    positions = [part_position(part.file_name) or (0, 0) for part in parts]
    heights = {row: header.grid.height for (row, _), header in zip(positions, headers, strict=True)}
    widths = {column: header.grid.width for (_, column), header in zip(positions, headers, strict=True)}
    full = [(row + 1, column + 1) for row in range(len(heights)) for column in range(len(widths))]
    if positions != full:
        raise InvalidInputError(
            f"The parts of {whole_name(headers[0].name)} have no transform, and do not run from R1C1 with "
            "none missing. Add the missing parts."
        )
    for (row, column), header in zip(positions, headers, strict=True):
        if (header.grid.height, header.grid.width) != (heights[row], widths[column]):
            raise _misfit(headers[0], header, "their sizes do not line up")
    tops, lefts = (list(accumulate(sides.values(), initial=0)) for sides in (heights, widths))
    return [(lefts[column - 1], tops[row - 1]) for row, column in positions]


def _misfit(first: Header, other: Header, cause: str) -> InvalidInputError:
    return InvalidInputError(
        f"{first.name} and {other.name} cannot be parts of one scene: {cause}. Import them one at a time."
    )
