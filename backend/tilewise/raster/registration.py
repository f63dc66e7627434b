"""The shift that is left between two dates on one grid: measured locally."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from tilewise.raster.description import LEAST_SHIFT, Registration

Grey = NDArray[np.float32]
ReadGrey = Callable[[int, int, int, int], Grey | None]
"""From a date, x, y and side to that square, or to None if much of it holds no data."""

_SIDE, _SMALL_SIDE = 128, 64
_MOST_CELLS = 48
"""Along each side of a scene."""
_BANDWIDTH = 0.14
"""In cycles a pixel. Finer detail differs between sensors, and a Gaussian peak is easily located."""
_LEAST_PEAK = 4.5
"""In standard deviations of the correlation surface."""
_LEAST_LEAD = 1.2
"""Over the next peak, which rows of like houses or furrows raise."""
_AGREEMENT = 2.0
_LEAST_AGREEING = 3
_LEAST_SURE_SHARE = 0.1
_NOISE = 0.15


@dataclass(frozen=True)
class ShiftField:
    """Where the before date shows what the after date shows at the centre of each cell, less that centre."""

    columns: NDArray[np.float64]
    rows: NDArray[np.float64]
    shifts: NDArray[np.float64]
    """(rows, columns, 2): x and y. A cell that is not sure has those of the nearest that is."""
    held: NDArray[np.bool_]
    """Which cells hold data on both dates."""
    sure: NDArray[np.bool_]

    @property
    def sizes(self) -> NDArray[np.float64]:
        """Of the shifts that are sure."""
        return np.asarray(np.hypot(*self.shifts[self.sure].T))

    @property
    def median(self) -> float:
        return float(np.median(self.sizes)) if self.sure.any() else 0

    @property
    def matters(self) -> bool:
        """Whether the dates are apart over more than a spot."""
        return bool((self.sizes >= LEAST_SHIFT).sum() > _LEAST_AGREEING)

    def at(self, columns: NDArray[np.int64], rows: NDArray[np.int64]) -> NDArray[np.float32]:
        """(2, rows, columns): bilinear between the cells' centres."""
        across, down = _blend(columns + 0.5, self.columns), _blend(rows + 0.5, self.rows)
        return np.asarray(down @ np.moveaxis(self.shifts, 2, 0).astype(np.float32) @ across.T)

    def report(self, *, corrected: bool) -> Registration:
        marks = np.where(self.sure, np.where(self.shifts.any(axis=2) & corrected, "+", "="), "?")
        return Registration(
            corrected=corrected,
            median=round(self.median, 2),
            largest=round(float(self.sizes.max(initial=0)), 2),
            cells=tuple("".join(row) for row in np.where(self.held, marks, " ")),
        )


def measure(read: ReadGrey, *, width: int, height: int) -> ShiftField | None:
    """By phase correlation (Kuglin and Hines, 1975) in a lattice of cells. None if the scene is too small."""
    side = _SIDE if min(width, height) >= 3 * _SIDE else _SMALL_SIDE
    if min(width, height) < 2 * side:
        return None
    lefts, tops = (
        np.linspace(0, length - side, min(length // side, _MOST_CELLS)).round().astype(int)
        for length in (width, height)
    )
    shifts, held = np.full((len(tops), len(lefts), 2), np.nan), np.zeros((len(tops), len(lefts)), bool)
    for (row, y), (column, x) in product(enumerate(tops.tolist()), enumerate(lefts.tolist())):
        before, after = read(0, x, y, side), read(1, x, y, side)
        if before is None or after is None:
            continue
        held[row, column] = True
        if (shift := _correlate(before, after)) is None:
            continue
        # The taper pulls an estimate towards zero, so the fraction is measured with the whole pixels undone.
        whole = shift.round().astype(int)
        moved = read(0, x + whole[0], y + whole[1], side) if whole.any() else None
        rest = None if moved is None else _correlate(moved, after)
        shifts[row, column] = shift if rest is None else whole + rest
    sure = _confirmed(shifts)
    if sure.sum() < max(_LEAST_SURE_SHARE * held.sum(), 1):
        sure, shifts = np.zeros_like(sure), np.zeros_like(shifts)
    else:
        shifts = shifts[*ndimage.distance_transform_edt(~sure, return_distances=False, return_indices=True)]
        shifts[np.hypot(shifts[..., 0], shifts[..., 1]) < _NOISE] = 0
    return ShiftField(lefts + side / 2, tops + side / 2, shifts, held, sure)


def _correlate(before: Grey, after: Grey) -> NDArray[np.float64] | None:
    """The x and y by which `before` is displaced, if one peak stands out."""
    side = len(after)
    taper, passband = _filters(side)
    first, second = (fft.rfft2((grey - grey.mean()) * taper) for grey in (before, after))
    cross = first * second.conj()
    surface = fft.fftshift(fft.irfft2(passband * cross / (np.abs(cross) + 1e-6), s=after.shape))
    row, column = (int(index) for index in np.unravel_index(surface.argmax(), surface.shape))
    peak, whole = surface[row, column], np.array([column, row]) - side // 2
    if np.abs(whole).max() > side // 4 or peak <= _LEAST_PEAK * surface.std():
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


def _confirmed(shifts: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Ground shifts together. A ship or a crane that has moved has too few neighbours that agree."""

    def agreeing(among: NDArray[np.float64]) -> NDArray[np.int64]:
        apart = [np.linalg.norm(other - shifts, axis=2) for other in _neighbours(among)]
        return np.asarray(np.sum(np.less_equal(apart, _AGREEMENT), axis=0))

    core = agreeing(shifts) >= _LEAST_AGREEING
    return np.asarray(core | (agreeing(np.where(core[..., None], shifts, np.nan)) > 0))


def _neighbours(cells: NDArray[np.float64]) -> Generator[NDArray[np.float64], None, None]:
    padded = np.pad(cells, ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)
    for down, across in product(range(3), repeat=2):
        if (down, across) != (1, 1):
            yield padded[down : down + len(cells), across : across + cells.shape[1]]


def _blend(positions: NDArray[np.floating], centres: NDArray[np.float64]) -> NDArray[np.float32]:
    """(positions, centres) weights of linear interpolation."""
    weights = [np.interp(positions, centres, unit) for unit in np.eye(len(centres))]
    return np.column_stack(weights).astype(np.float32)
