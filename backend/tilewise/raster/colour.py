"""From stored values to the 8-bit RGB that analysts and models see."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewise.raster.description import DateDescription, Stretch

# The top is nearly the maximum because aircraft are rare and bright: the usual 98% would burn them out.
_PERCENTILES = (0.5, 50, 99.9)
_MEDIAN_SHOWN_AS = 0.4
_GAMMA_RANGE = (0.45, 1.0)
_SAMPLE_SIZE = 500_000


class ValueSample:
    """An even sample of a raster's valid pixels, gathered strip by strip."""

    def __init__(self, *, pixels: int) -> None:
        self._step = math.ceil(math.sqrt(pixels / _SAMPLE_SIZE))
        self._values: list[NDArray[Any]] = []

    def add(self, values: NDArray[Any], valid: NDArray[np.bool_], *, bands: list[int]) -> None:
        rows, columns = (self._step * index for index in np.nonzero(valid[:: self._step, :: self._step]))
        if not len(rows):  # the data may be a sliver between the steps
            rows, columns = (index[:: self._step] for index in np.nonzero(valid))
        self._values.append(_magnitude(values[:, rows, columns][bands]))

    def stretch(self) -> Stretch:
        """Each band fills the range on its own, which also takes out haze and colour casts."""
        sample = np.concatenate(self._values, axis=1).astype(np.float64)
        low, median, high = np.percentile(sample, _PERCENTILES, axis=1)
        flat = high <= low
        margin = np.maximum(np.abs(median), 1)
        low, high = np.where(flat, median - margin, low), np.where(flat, median + margin, high)
        middle = np.clip(np.mean((median - low) / (high - low)), 0.01, 0.99)
        gamma = np.clip(math.log(_MEDIAN_SHOWN_AS) / math.log(middle), *_GAMMA_RANGE)
        return Stretch(low=low.tolist(), high=high.tolist(), gamma=float(gamma))


def to_rgb(values: NDArray[Any], date: DateDescription) -> NDArray[np.uint8]:
    """Takes the (3, height, width) values of `date.rgb_bands`."""
    rgb = _on_its_own(values, date)
    if date.grey:
        rgb = np.repeat((rgb.sum(axis=0, dtype=np.uint16, keepdims=True) // 3).astype(np.uint8), 3, axis=0)
    if date.tones:
        curves = np.array(date.tones, dtype=np.uint8)
        rgb = np.stack([curve.take(band) for curve, band in zip(curves, rgb, strict=True)])
    return rgb


def _on_its_own(values: NDArray[Any], date: DateDescription) -> NDArray[np.uint8]:
    if date.palette:
        return np.asarray(np.array(date.palette, dtype=np.uint8).T.take(values[0], axis=1, mode="clip"))
    if date.stretch is None:
        return values
    low, high = np.array([date.stretch.low, date.stretch.high], dtype=np.float32).reshape(2, 3, 1, 1)
    with np.errstate(over="ignore", invalid="ignore"):  # nodata may be NaN, or any size
        share = (_magnitude(values).astype(np.float32) - low) / (high - low)
        shown = np.clip(share, 0, 1) ** np.float32(date.stretch.gamma)
        return np.asarray(shown * 255 + 0.5).astype(np.uint8)


def _magnitude(values: NDArray[Any]) -> NDArray[Any]:
    return np.abs(values) if np.iscomplexobj(values) else values
