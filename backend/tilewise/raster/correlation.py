"""How far one square of ground is displaced from another, by phase correlation (Kuglin and Hines, 1975)."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Grey = NDArray[np.float32]

_BANDWIDTH = 0.14
"""In cycles a pixel. Finer detail differs between sensors, and a Gaussian peak is easily located."""
_LEAST_LEAD = 1.2
"""Over the next peak, which rows of like houses or furrows raise."""


def correlate(before: Grey | None, after: Grey | None, *, least_peak: float) -> NDArray[np.float64] | None:
    """The x and y by which `before` is displaced, if one peak stands out by so many standard deviations."""
    if before is None or after is None:
        return None
    side = len(after)
    taper, passband = _filters(side)
    first, second = (fft.rfft2((grey - grey.mean()) * taper) for grey in (before, after))
    cross = first * second.conj()
    surface = fft.fftshift(fft.irfft2(passband * cross / (np.abs(cross) + 1e-6), s=after.shape))
    row, column = (int(index) for index in np.unravel_index(surface.argmax(), surface.shape))
    peak, whole = surface[row, column], np.array([column, row]) - side // 2
    if np.abs(whole).max() > side // 4 or peak <= least_peak * surface.std():
        return None
    lines = [surface[row, column - 1 : column + 2], surface[row - 1 : row + 2, column]]
    low, top, high = np.log(np.maximum(lines, peak * 1e-3)).T
    surface[row - 4 : row + 5, column - 4 : column + 5] = 0
    if peak < _LEAST_LEAD * surface.max():
        return None
    return np.asarray(whole + (high - low) / (2 * (2 * top - low - high) + 1e-9))


@cache
def _filters(side: int) -> tuple[Grey, Grey]:
    frequency = np.hypot(fft.fftfreq(side)[:, None], fft.rfftfreq(side))
    taper, passband = (
        np.outer(np.hanning(side), np.hanning(side)),
        np.exp(-((frequency / _BANDWIDTH) ** 2) / 2),
    )
    return taper.astype(np.float32), passband.astype(np.float32)
