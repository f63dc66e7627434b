"""Reading a user's raster from top to bottom, and telling data from nodata."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from tilewise.raster.bands import band_roles
from tilewise.raster.grid import read_grid
from tilewise.raster.source import Source, reading_pixels, value_type

STRIP_HEIGHT = 256

_CORNER = 4
_COLLAR_VALUES = (0, 1, 65535)
_FILL_VALUES = (-9999, -32767, -32768)
_LARGEST_VALUE = 1e30


@dataclass(frozen=True)
class Strip:
    top: int
    values: NDArray[Any]
    """(bands, height, width)"""
    valid: NDArray[np.bool_]
    """(height, width)"""


class SourceRaster:
    def __init__(self, source: Source, dataset: DatasetReader) -> None:
        self.source = source
        self.dataset = dataset
        self.grid = read_grid(dataset)
        self.roles = band_roles(dataset)
        self.dtype = value_type(dataset)
        self._has_mask = dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]

    @property
    def interpolates(self) -> bool:
        """Whether values may be blended. Palette indices and complex phases may not."""
        return self.roles.palette is None and self.dtype.kind != "c"

    def strips(self, window: Window | None = None) -> Generator[Strip, None, None]:
        """The whole raster or a window of it, with rows counted from the window's top."""
        x, y, width, height = window.flatten() if window else (0, 0, self.grid.width, self.grid.height)
        with reading_pixels(self.source):
            collar = self._undeclared_collar()
            for top in range(0, height, STRIP_HEIGHT):
                rows = Window(x, y + top, width, min(STRIP_HEIGHT, height - top))
                values = self.dataset.read(window=rows)
                valid = self._holds_data(values)
                if self._has_mask:
                    valid &= self.dataset.read_masks(1, window=rows) > 0
                if collar is not None:
                    valid &= _between_first_and_last(_differs(values, collar))
                yield Strip(top, values, valid)

    def _holds_data(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        valid = np.ones(values.shape[1:], dtype=bool)
        if self.roles.alpha:
            valid &= values[-1] > 0
            values = values[:-1]
        if self.dataset.nodata is not None:
            valid &= _differs(values, self.dataset.nodata)
        clear = [index for index, colour in (self.roles.palette or {}).items() if colour[3] == 0]
        if clear:
            valid &= ~np.isin(values[0], clear)
        for band in set(self.roles.shown):
            if self.dtype.kind in "fc":
                valid &= np.abs(values[band]) < _LARGEST_VALUE  # false for NaN too
            if self.dtype.kind in "fi":
                valid &= ~np.isin(values[band], _FILL_VALUES)
        return valid

    def _undeclared_collar(self) -> int | None:
        """The value that fills a corner of a georeferenced raster that says nothing of its nodata."""
        declared = self._has_mask or self.roles.alpha or self.dataset.nodata is not None
        if declared or self.roles.palette or self.grid.footprint is None:
            return None
        for y in (0, max(self.grid.height - _CORNER, 0)):
            for x in (0, max(self.grid.width - _CORNER, 0)):
                corner = self.dataset.read(window=Window(x, y, _CORNER, _CORNER))
                for value in _COLLAR_VALUES:
                    if (corner == value).all():
                        return value
        return None


def _differs(values: NDArray[Any], fill: float) -> NDArray[np.bool_]:
    """Where any band differs from `fill`. Band by band, to spare memory."""
    differs = np.zeros(values.shape[1:], dtype=bool)
    for band in values:
        differs |= band != (int(fill) if float(fill).is_integer() and band.dtype.kind in "iu" else fill)
    return differs


def _between_first_and_last(data: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A collar reaches in from the sides; a black shadow further in is data."""
    from_left = np.logical_or.accumulate(data, axis=1)
    from_right = np.logical_or.accumulate(data[:, ::-1], axis=1)[:, ::-1]
    return from_left & from_right
