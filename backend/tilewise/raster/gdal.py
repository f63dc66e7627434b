"""The settings under which GDAL opens any file, and the only way that one is opened for reading."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import rasterio
from rasterio.env import set_gdal_config
from rasterio.errors import NotGeoreferencedWarning
from rasterio.io import DatasetReader

CACHE_BYTES = 192 * 2**20

# GDAL's default is a share of the machine's memory, in every process.
if "GDAL_CACHEMAX" not in os.environ:
    set_gdal_config("GDAL_CACHEMAX", CACHE_BYTES)

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


def gdal_environment() -> rasterio.Env:
    return rasterio.Env(
        GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR",  # no sidecars
        GDAL_PAM_ENABLED="NO",
        GDAL_ERROR_ON_LIBJPEG_WARNING="TRUE",  # or a truncated JPEG reads as grey
        GDAL_TIFF_INTERNAL_MASK="YES",
        GDAL_TIFF_OVR_BLOCKSIZE="256",
    )


def open_dataset(path: Path, *, drivers: Sequence[str] = ("GTiff",), **options: int) -> DatasetReader:
    """Call inside `gdal_environment`. Raises OSError for a URL or /vsi path, which is not on disk."""
    # rasterio.open takes one driver at most.
    return DatasetReader(str(path.resolve(strict=True)), driver=list(drivers), sharing=False, **options)
