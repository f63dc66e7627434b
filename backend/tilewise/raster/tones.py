"""Curves that give the before date the tones of the after date, fitted on ground that has not changed."""

import numpy as np
from numpy.typing import NDArray

from tilewise.raster.description import Tones

PATCH = 16

_Values = NDArray[np.float64]

_LEVELS = np.arange(256.0)
_LEAST_CORRELATION = 0.7
_LEAST_PATCHES = 8
_LEAST_SHARE = 0.02
_MOST_PATCHES = 1000
_QUANTILES = (0.5, 5, 20, 35, 50, 65, 80, 95, 99.5)
_SLOPES = (0.25, 4)
_BEST_SHARE = 0.4
_LEAST_GAIN = 1
"""In levels of 255: curves that bring the dates no closer than this are not worth having."""


def match_tones(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> Tones | None:
    """Takes (patches, 3, PATCH, PATCH) of the same places. None if they match already, or nowhere.

    A patch is unchanged if its pattern is the same on both dates, which no gain or offset affects, and if
    it follows the curves that most such patches do. Histograms are matched over those alone.
    """
    earlier, later = _halved(before), _halved(after)
    alike = np.flatnonzero(_correlation(earlier.mean(axis=1), later.mean(axis=1)) > _LEAST_CORRELATION)
    if len(alike) < max(_LEAST_PATCHES, _LEAST_SHARE * len(before)):
        return None
    alike = alike[:: len(alike) // _MOST_PATCHES + 1]
    earlier, later = earlier[alike], later[alike]

    # Roofs and roads miss by more than grass does, and are all that shows how the bright tones map.
    contrast = later.std(axis=2).mean(axis=1) + 1

    def misses(curves: _Values) -> _Values:
        shown = np.stack([np.interp(earlier[:, band], _LEVELS, curves[band]) for band in range(3)], axis=1)
        return np.asarray(np.abs(shown - later).mean(axis=(1, 2)))

    def refined(curves: _Values) -> _Values:
        for slack in (1, 1, 1, 2, 2):
            missed = misses(curves) / contrast
            kept = missed <= slack * np.quantile(missed, _BEST_SHARE)
            curves = _matched(earlier[kept], later[kept])
        return curves

    unchanged = np.tile(_LEVELS, (3, 1))
    candidates = [unchanged, refined(unchanged), refined(_matched(earlier, later))]
    as_it_is, *fitted = (np.quantile(misses(curves), _BEST_SHARE) for curves in candidates)
    curves = candidates[1 + int(np.argmin(fitted))]
    if as_it_is - min(fitted) < _LEAST_GAIN:
        return None
    red, green, blue = curves.round().astype(int).tolist()
    return tuple(red), tuple(green), tuple(blue)


def _halved(patches: NDArray[np.uint8]) -> _Values:
    """(patches, 3, pixels) at half the resolution, where a sharper sensor's detail matters less."""
    half = PATCH // 2
    return np.asarray(patches.reshape(-1, 3, half, 2, half, 2).mean(axis=(3, 5)).reshape(-1, 3, half**2))


def _correlation(first: _Values, second: _Values) -> _Values:
    first, second = (values - values.mean(axis=1, keepdims=True) for values in (first, second))
    return np.asarray((first * second).mean(axis=1) / (first.std(axis=1) * second.std(axis=1) + 1e-6))


def _matched(earlier: _Values, later: _Values) -> _Values:
    """(3, 256). Past the tones that were seen, a curve keeps its mean slope."""
    curves = []
    for band in range(3):
        x, y = (np.percentile(values[:, band], _QUANTILES) for values in (earlier, later))
        slope = np.clip((y[-1] - y[0]) / max(x[-1] - x[0], 1), *_SLOPES)
        beyond = np.minimum(_LEVELS - x[0], 0) + np.maximum(_LEVELS - x[-1], 0)
        curves.append(np.interp(_LEVELS, x, y) + slope * beyond)
    return np.asarray(np.clip(curves, 0, 255))
