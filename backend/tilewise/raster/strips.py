"""Reading a user's raster from top to bottom, and telling data from nodata."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.enums import MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from tilewise.errors import InvalidInputError
from tilewise.raster.acquisition import acquisition_time, time_in_name
from tilewise.raster.bands import BandRoles, band_roles, overridden
from tilewise.raster.collars import collar_in, corner_fill, differs, is_lossy, with_fringe
from tilewise.raster.grid import Grid, read_grid
from tilewise.raster.sidecars import Sidecars
from tilewise.raster.source import Source, reading_pixels, value_type

STRIP_HEIGHT = 256

_FILL_VALUES = (-9999, -32767, -32768)
_LARGEST_VALUE = 1e30


@dataclass(frozen=True)
class Strip:
    top: int
    values: NDArray[Any]
    """(bands, height, width)"""
    valid: NDArray[np.bool_]
    """(height, width)"""


@dataclass(frozen=True)
class Header:
    name: str
    driver: str
    grid: Grid
    roles: BandRoles
    dtype: np.dtype[Any]
    descriptions: tuple[str | None, ...]
    """One for each band."""
    nodata: float | None
    acquired: datetime | None

    @property
    def bands(self) -> int:
        return len(self.descriptions)

    @property
    def pixel_bytes(self) -> int:
        return self.bands * self.dtype.itemsize

    @property
    def interpolates(self) -> bool:
        """Whether values may be blended. Palette indices and complex phases may not."""
        return self.roles.palette is None and self.dtype.kind != "c"


class Raster(ABC):
    header: Header

    @abstractmethod
    def strips(self, window: Window | None = None) -> Generator[Strip, None, None]:
        """The whole raster or a window of it, with rows counted from the window's top."""

    def _extent(self, window: Window | None) -> tuple[int, int, int, int]:
        return window.flatten() if window else (0, 0, self.header.grid.width, self.header.grid.height)


class SourceRaster(Raster):
    """One file, with what its sidecars and its user say of it."""

    def __init__(
        self,
        source: Source,
        dataset: DatasetReader,
        sidecars: Sidecars,
        *,
        mask: DatasetReader | None,
        crs: CRS | None,
        bands: Sequence[int] | None,
    ) -> None:
        self._source, self._dataset, self._mask = source, dataset, mask
        self._has_mask = dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]
        descriptions = tuple(sidecars.band_names.get(n, own) for n, own in enumerate(dataset.descriptions, 1))
        grid = read_grid(dataset, sidecars, crs=crs)
        roles = band_roles(dataset, descriptions, name=source.file_name)
        if crs and grid.georeferencing.crs and not grid.footprint and grid != read_grid(dataset, sidecars):
            raise InvalidInputError(f"{source.name} lies nowhere on Earth in the CRS given. Check the CRS.")
        self.header = Header(
            name=source.name,
            driver=dataset.driver,
            grid=grid,
            roles=overridden(roles, bands, count=dataset.count, name=source.name) if bands else roles,
            dtype=value_type(dataset),
            descriptions=descriptions,
            nodata=dataset.nodata if sidecars.nodata is None else sidecars.nodata,
            acquired=acquisition_time(dataset) or sidecars.acquired or time_in_name(source.file_name),
        )

    def strips(self, window: Window | None = None) -> Generator[Strip, None, None]:
        x, y, width, height = self._extent(window)
        for top in range(0, height, STRIP_HEIGHT):
            yield Strip(top, *self.read(Window(x, y + top, width, min(STRIP_HEIGHT, height - top))))

    def read(self, window: Window) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        with reading_pixels(self._source):
            values = self._dataset.read(window=window)
            valid = self._holds_data(values)
            if self._has_mask:
                valid &= self._dataset.read_masks(1, window=window) > 0
            if self._mask:
                valid &= self._mask.read(1, window=window) > 0
            fill = self._undeclared_collar
            if fill is not None:
                valid &= ~collar_in(values, fill)
        if 0 in (fill, self.header.nodata) and is_lossy(self._dataset):
            valid &= ~with_fringe(collar_in(values, 0), values)
        return values, valid

    def _holds_data(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        roles, kind = self.header.roles, self.header.dtype.kind
        valid = np.ones(values.shape[1:], dtype=bool)
        if roles.alpha:
            valid &= values[-1] > 0
            values = values[:-1]
        if self.header.nodata is not None:
            valid &= differs(values, self.header.nodata)
        clear = [index for index, colour in (roles.palette or {}).items() if colour[3] == 0]
        if clear:
            valid &= ~np.isin(values[0], clear)
        for band in set(roles.shown):
            if kind in "fc":
                valid &= np.abs(values[band]) < _LARGEST_VALUE  # false for NaN too
            if kind in "fi":
                valid &= ~np.isin(values[band], _FILL_VALUES)
        return valid

    @cached_property
    def _undeclared_collar(self) -> int | None:
        """The value that fills a corner of a georeferenced raster that says nothing of its nodata."""
        grid, roles = self.header.grid, self.header.roles
        declared = self._has_mask or self._mask or roles.alpha or self.header.nodata is not None
        return None if declared or roles.palette or grid.footprint is None else corner_fill(self._dataset)
