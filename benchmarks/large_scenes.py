"""Scenes of any size with the detail of real ones: one generated airfield, over and over."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.windows import Window

from tests.raster.samples import utm
from tilewise_cli.synthetic import airfield

_SIDE = 1000


@cache
def _pixels() -> NDArray[np.uint8]:
    with TemporaryDirectory() as folder:
        airfield(Path(folder, "field.tif"), seed=0, size=_SIDE)
        with rasterio.open(Path(folder, "field.tif")) as file:
            return file.read()


def repeated_airfield(
    path: Path, side: int, *, dtype: str = "uint8", metres: float = 0.5, east: float = 0
) -> Path:
    """Uncompressed RGB, with a nodata collar on the left. `metres` is a multiple of a half."""
    step = round(2 * metres)
    reduced = _pixels().reshape(3, _SIDE // step, step, -1, step).mean(axis=(2, 4))
    once = reduced.astype(dtype) * (1 if dtype == "uint8" else 8)
    rows = np.tile(once, -(-side // once.shape[2]))[..., :side]
    with rasterio.open(
        path, "w", "GTiff", side, side, 3, dtype=dtype, nodata=0, **utm(east, metres=metres)
    ) as file:
        for top in range(0, side, rows.shape[1]):
            rows[..., : top // 8 + 10] = 0
            strip = rows[:, : side - top]
            file.write(strip, window=Window(0, top, side, strip.shape[1]))
    return path
