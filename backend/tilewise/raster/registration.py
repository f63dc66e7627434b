"""The shift that is left between two dates on one grid: measured locally."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from tilewise.raster.correlation import Grey, correlate
from tilewise.raster.description import LEAST_SHIFT, PLAIN_TO_SEE, Registration
from tilewise.raster.storage import top_level

ReadGrey = Callable[[int, int, int, int, int], Grey | None]
"""From a date, level, x, y and side to that square, or to None if much of it holds no data."""

_SIDE, _SMALL_SIDE = 128, 64
_MOST_CELLS = 48
"""Along each side of a scene."""
_WIDE_LEVEL = 2
_LEAST_PEAK, _LEAST_WIDE_PEAK = 4.5, 7
"""In standard deviations of the correlation surface. No neighbour is asked to confirm a wide look."""
_AGREEMENT = 2.0
_LEAST_AGREEING = 3
_LEAST_SURE_SHARE = 0.1
_LEAST_GROSS_SHARE = 0.3
_LARGEST_OBJECT = 25
"""In cells: the largest ship, at 30 cm."""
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
    rough: NDArray[np.float64]
    """The shifts that a wider look around each cell finds, or NaN. They check, but never move, a pixel."""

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
        found, moved = np.where(self.sure[..., None], self.shifts, self.rough), self.shifts * corrected
        left = np.linalg.norm(found - moved, axis=2)
        marks = np.select(
            [~self.held, np.isnan(left), left >= PLAIN_TO_SEE, moved.any(axis=2)], [*" ?!+"], default="="
        )
        sizes = self.sizes if corrected else left[self.held & ~np.isnan(left)]
        return Registration(
            corrected=corrected,
            median=round(float(np.median(sizes)), 2) if len(sizes) else 0,
            largest=round(float(sizes.max(initial=0)), 2),
            cells=tuple("".join(row) for row in marks),
        )


def measure(read: ReadGrey, *, width: int, height: int) -> ShiftField | None:
    """In a lattice of cells. None if the scene is too small."""
    side = _SIDE if min(width, height) >= 3 * _SIDE else _SMALL_SIDE
    if min(width, height) < 2 * side:
        return None
    lefts, tops = (_spread(length - side, min(length // side, _MOST_CELLS)) for length in (width, height))
    columns, rows = (corners.astype(np.float64) + side / 2 for corners in (lefts, tops))
    rough = _wide_look(read, columns, rows, width=width, height=height, side=side)
    start = _gross_shift(rough, side=side)
    shifts, held = np.full_like(rough, np.nan), np.zeros(rough.shape[:2], bool)
    for (row, y), (column, x) in product(enumerate(tops.tolist()), enumerate(lefts.tolist())):
        before, after = read(0, 0, x + start[0], y + start[1], side), read(1, 0, x, y, side)
        held[row, column] = before is not None and after is not None
        if (shift := correlate(before, after, least_peak=_LEAST_PEAK)) is None:
            continue
        # The taper pulls an estimate towards zero, so the fraction is measured with the whole pixels undone.
        whole = start + shift.round().astype(int)
        moved = read(0, 0, x + whole[0], y + whole[1], side) if (whole != start).any() else None
        rest = correlate(moved, after, least_peak=_LEAST_PEAK)
        shifts[row, column] = start + shift if rest is None else whole + rest
    sure = _confirmed(shifts)
    if sure.sum() < max(_LEAST_SURE_SHARE * held.sum(), 1):
        sure, shifts = np.zeros_like(sure), np.zeros_like(shifts)
    else:
        sure &= ~_moved_objects(shifts, sure)
        shifts = shifts[*ndimage.distance_transform_edt(~sure, return_distances=False, return_indices=True)]
        shifts[np.hypot(shifts[..., 0], shifts[..., 1]) < _NOISE] = 0
    return ShiftField(columns, rows, shifts, held, sure, rough)


def _spread(last: int, count: int) -> NDArray[np.int64]:
    return np.linspace(0, last, count).round().astype(int)


def _wide_look(
    read: ReadGrey,
    columns: NDArray[np.float64],
    rows: NDArray[np.float64],
    *,
    width: int,
    height: int,
    side: int,
) -> NDArray[np.float64]:
    """For each cell, the shift in the nearest of some larger squares, which reach past what was rebuilt."""
    level = min(_WIDE_LEVEL, top_level(width, height), (min(width, height) // side).bit_length() - 1)
    lefts, tops = (
        _spread(length - side, min(2 * length // side - 1, _MOST_CELLS // 2))
        for length in (width >> level, height >> level)
    )
    found = np.full((len(tops), len(lefts), 2), np.nan)
    for (row, y), (column, x) in product(enumerate(tops.tolist()), enumerate(lefts.tolist())):
        shift = correlate(read(0, level, x, y, side), read(1, level, x, y, side), least_peak=_LEAST_WIDE_PEAK)
        found[row, column] = np.nan if shift is None else shift * 2**level
    down, across = (
        np.abs(cells[:, None] - (corners + side / 2) * 2**level).argmin(axis=1)
        for cells, corners in ((rows, tops), (columns, lefts))
    )
    return np.asarray(found[np.ix_(down, across)])


def _gross_shift(rough: NDArray[np.float64], *, side: int) -> NDArray[np.int64]:
    """Where cells begin their search: at the scene's usual shift, if that is near their reach or past it."""
    found = rough[~np.isnan(rough[..., 0])]
    usual = np.median(found, axis=0) if len(found) else np.zeros(2)
    shared = (np.abs(rough - usual).max(axis=2) <= side / 8).mean() > _LEAST_GROSS_SHARE
    return np.asarray(usual.round().astype(int) * (shared and np.abs(usual).max() > side / 8))


def _moved_objects(shifts: NDArray[np.float64], sure: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Islands of cells that lie far from the scene's usual shift, too small for a mosaic's sheet."""
    apart = np.linalg.norm(shifts - np.median(shifts[sure], axis=0), axis=2)
    far, around = sure & (apart >= PLAIN_TO_SEE), np.ones((3, 3))
    islands = ndimage.label(ndimage.binary_dilation(far, around), around)[0] * far
    return np.asarray(far & (np.bincount(islands.ravel())[islands] <= min(_LARGEST_OBJECT, sure.sum() / 4)))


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
