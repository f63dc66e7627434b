"""The fill around a scene that does not cover its raster."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import Compression
from rasterio.io import DatasetReader
from rasterio.windows import Window
from scipy import ndimage

_CORNER = 4
_COLLAR_VALUES = (0, 1, 65535)
_RINGING_LEVEL, _RINGING_REACH = 12, 16


def corner_fill(dataset: DatasetReader) -> int | None:
    for y in (0, max(dataset.height - _CORNER, 0)):
        for x in (0, max(dataset.width - _CORNER, 0)):
            corner = dataset.read(window=Window(x, y, _CORNER, _CORNER))
            for value in _COLLAR_VALUES:
                if (corner == value).all():
                    return value
    return None


def differs(values: NDArray[Any], fill: float) -> NDArray[np.bool_]:
    """Where any band differs from `fill`. Band by band, to spare memory."""
    found = np.zeros(values.shape[1:], dtype=bool)
    for band in values:
        found |= band != (int(fill) if float(fill).is_integer() and band.dtype.kind in "iu" else fill)
    return found


def collar_in(values: NDArray[Any], fill: float) -> NDArray[np.bool_]:
    """A collar reaches in from the sides; a black shadow further in is data."""
    data = differs(values, fill)
    from_left = np.logical_or.accumulate(data, axis=1)
    from_right = np.logical_or.accumulate(data[:, ::-1], axis=1)[:, ::-1]
    return ~(from_left & from_right)


def is_lossy(dataset: DatasetReader) -> bool:
    """Whether it is a picture whose format may have smeared the edge of its collar."""
    in_tiff = dataset.driver == "GTiff" and dataset.compression in (Compression.jpeg, Compression.webp)
    return dataset.dtypes[0] == "uint8" and (in_tiff or dataset.driver in ("JPEG", "JP2OpenJPEG", "WEBP"))


def with_fringe(collar: NDArray[np.bool_], values: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """A black collar, the nearly black ringing beside it, and the pixel that is half of each."""
    if not collar.any():
        return collar
    near = ndimage.maximum_filter(collar, size=2 * _RINGING_REACH + 1)
    dark = near & (values.max(axis=0) <= _RINGING_LEVEL)
    return np.asarray(ndimage.maximum_filter(ndimage.binary_propagation(collar, mask=dark), size=3))
