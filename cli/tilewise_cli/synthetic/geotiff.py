"""Saving a generated picture on ground of its own."""

from datetime import datetime
from pathlib import Path

import numpy as np
import rasterio
from affine import Affine
from numpy.typing import NDArray

_METRES_PER_PIXEL = 0.5
_PLOT_METRES = 4_000
_PLOTS_ACROSS, _PLOTS_DOWN = 100, 500


def write_geotiff(path: Path, pixels: NDArray[np.uint8], *, seed: int, zone: int, acquired: datetime) -> None:
    """Takes (3, size, size) RGB. Each of 50,000 consecutive seeds has its own plot in the UTM zone."""
    row, column = divmod(seed % (_PLOTS_ACROSS * _PLOTS_DOWN), _PLOTS_ACROSS)
    west, north = 300_000 + column * _PLOT_METRES, 5_400_000 - row * _PLOT_METRES
    with rasterio.open(
        path,
        "w",
        driver="GTiff",
        count=3,
        height=pixels.shape[1],
        width=pixels.shape[2],
        dtype="uint8",
        crs=f"EPSG:{32600 + zone}",
        transform=Affine(_METRES_PER_PIXEL, 0, west, 0, -_METRES_PER_PIXEL, north),
        photometric="rgb",
        tiled=True,
    ) as dataset:
        dataset.write(pixels)
        dataset.update_tags(
            SYNTHETIC="yes",
            TIFFTAG_IMAGEDESCRIPTION=f"Synthetic: drawn by Tilewise from seed {seed}. No real place.",
            ACQUISITIONDATETIME=acquired.isoformat(),
        )
