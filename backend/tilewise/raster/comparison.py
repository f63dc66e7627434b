"""Comparing the two stored dates of a pair, so that neither shift nor sensor reads as change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewise.raster import handles
from tilewise.raster.correlation import Grey
from tilewise.raster.description import DateDescription
from tilewise.raster.grid import Grid
from tilewise.raster.reader import read_window
from tilewise.raster.registration import ShiftField, measure
from tilewise.raster.tones import PATCH, match_tones

_LEAST_DATA = 0.7
_SAMPLE_SIDE = 128
_MOST_SAMPLES = 12
"""Along each side of a scene."""


def residual_shift(paths: Sequence[Path], dates: Sequence[DateDescription], grid: Grid) -> ShiftField | None:
    def read(date: int, level: int, x: int, y: int, side: int) -> Grey | None:
        rgb, valid = read_window(paths[date], dates[date], (x, y, side, side), level=level)
        if valid.mean() < _LEAST_DATA:
            return None
        grey: Grey = rgb.mean(axis=0, dtype=np.float32)
        grey[~valid] = grey[valid].mean()
        return grey

    with _released(paths):
        return measure(read, width=grid.width, height=grid.height)


def shown_alike(
    paths: Sequence[Path], dates: Sequence[DateDescription], grid: Grid
) -> tuple[DateDescription, ...]:
    """Before takes the tones of after, and colour is shown as grey beside a date that has none."""
    if any(date.palette for date in dates):
        return tuple(dates)
    colourless = [len(set(date.rgb_bands)) == 1 for date in dates]
    before, after = (
        date.model_copy(update={"grey": any(colourless) and not own})
        for date, own in zip(dates, colourless, strict=True)
    )
    lefts, tops = (
        np.linspace(
            0, max(length - _SAMPLE_SIDE, 0), min(-(-length // _SAMPLE_SIDE), _MOST_SAMPLES), dtype=int
        )
        for length in (grid.width, grid.height)
    )
    samples = []
    with _released(paths):
        for y, x in product(tops.tolist(), lefts.tolist()):
            window = (x, y, _SAMPLE_SIDE, _SAMPLE_SIDE)
            (earlier, held), (later, holds) = map(read_window, paths, (before, after), (window, window))
            whole = _patches((held & holds)[None]).all(axis=(1, 2, 3))
            samples.append(np.stack([_patches(earlier)[whole], _patches(later)[whole]]))
    return before.model_copy(update={"tones": match_tones(*np.concatenate(samples, axis=1))}), after


@contextmanager
def _released(paths: Sequence[Path]) -> Iterator[None]:
    """The files are about to be renamed, which Windows refuses while they are open."""
    try:
        yield
    finally:
        for path in paths:
            handles.release(path)


def _patches(square: NDArray[Any]) -> NDArray[Any]:
    """From (bands, side, side) to (patches, bands, PATCH, PATCH)."""
    count = _SAMPLE_SIDE // PATCH
    cut = square.reshape(len(square), count, PATCH, count, PATCH)
    return cut.transpose(1, 3, 0, 2, 4).reshape(-1, len(square), PATCH, PATCH)
