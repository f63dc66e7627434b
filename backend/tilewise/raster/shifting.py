"""Moving a stored raster's pixels by a field of shifts."""

from collections.abc import Generator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.io import DatasetReader
from rasterio.windows import Window

from tilewise.raster.registration import ShiftField
from tilewise.raster.strips import STRIP_HEIGHT, Strip

_COLUMNS_AT_ONCE = 256


def shifted_strips(
    stored: DatasetReader, field: ShiftField, *, masked: bool, interpolates: bool
) -> Generator[Strip, None, None]:
    """Bicubic, but nearest beside nodata. Where the shift is zero, values are unchanged."""
    margin = int(np.abs(field.shifts).max()) + 3
    for top in range(0, stored.height, STRIP_HEIGHT):
        rows = np.arange(top, min(top + STRIP_HEIGHT, stored.height))
        start, stop = max(top - margin, 0), min(top + STRIP_HEIGHT + margin, stored.height)
        window = Window(0, start, stored.width, stop - start)
        around = stored.read(window=window)
        holds = stored.read_masks(1, window=window) > 0 if masked else np.ones(around.shape[1:], bool)
        values = np.empty((stored.count, len(rows), stored.width), around.dtype)
        valid = np.empty(values.shape[1:], bool)
        for left in range(0, stored.width, _COLUMNS_AT_ONCE):
            part = slice(left, min(left + _COLUMNS_AT_ONCE, stored.width))
            columns = np.arange(part.start, part.stop)
            across, down = field.at(columns, rows)
            values[:, :, part], valid[:, part] = _sample(
                around, holds, columns + across, (rows - start)[:, None] + down, interpolates=interpolates
            )
        yield Strip(top, values, valid)


def _sample(
    values: NDArray[Any], holds: NDArray[np.bool_], x: NDArray[Any], y: NDArray[Any], *, interpolates: bool
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    height, width = holds.shape
    flat = values.reshape(len(values), -1)
    column, row = np.rint(x).astype(np.intp), np.rint(y).astype(np.intp)
    index = row.clip(0, height - 1) * width + column.clip(0, width - 1)
    nearest = flat.take(index, axis=1)
    valid = holds.take(index) & (column >= 0) & (column < width) & (row >= 0) & (row < height)
    blended = (x != column) | (y != row)
    if not (interpolates and blended.any()):
        return nearest, valid
    precision = np.result_type(values.dtype, np.float32)
    total = np.zeros(nearest.shape, precision)
    with np.errstate(invalid="ignore", over="ignore"):  # nodata may be NaN, or any size
        for (row, down), (column, across) in product(_taps(y, height, precision), _taps(x, width, precision)):
            index = row * width + column
            total += flat.take(index, axis=1) * (down * across)
            blended &= holds.take(index)
        if values.dtype.kind in "iu":
            total = np.rint(total).clip(np.iinfo(values.dtype).min, np.iinfo(values.dtype).max)
        return np.where(blended, total.astype(values.dtype), nearest), valid


def _taps(
    positions: NDArray[Any], length: int, precision: np.dtype[Any]
) -> list[tuple[NDArray[np.intp], NDArray[Any]]]:
    """Four neighbours and their weights in Keys's cubic convolution, which GDAL uses too."""
    floor = np.floor(positions).astype(np.intp)
    t = (positions - floor).astype(precision)
    weights = (
        t * (t * (2 - t) - 1) / 2,
        (t * t * (3 * t - 5) + 2) / 2,
        t * (t * (4 - 3 * t) + 1) / 2,
        t * t * (t - 1) / 2,
    )
    return [((floor + step).clip(0, length - 1), weight) for step, weight in enumerate(weights, start=-1)]
