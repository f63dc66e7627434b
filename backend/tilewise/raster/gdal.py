"""Making GDAL strict: no sidecars, no unlisted drivers, and no failure passed over."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import rasterio
from rasterio._err import _ERROR_STACK, stack_errors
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
        GDAL_PNG_WHOLE_IMAGE_OPTIM="NO",  # or a small truncated PNG reads with no error
        GDAL_TIFF_INTERNAL_MASK="YES",
        GDAL_TIFF_OVR_BLOCKSIZE="256",
    )


@contextmanager
def raising_write_errors() -> Iterator[None]:
    """rasterio only logs what fails while it flushes or closes a file, so a full disk would pass unseen."""
    with stack_errors():
        errors = _ERROR_STACK.get()
        yield
    if errors:
        raise OSError(f"A raster could not be written; the disk may be full. GDAL says: {errors[0]}")


def open_dataset(path: Path, *, drivers: Sequence[str] = ("GTiff",), **options: int) -> DatasetReader:
    """Call inside `gdal_environment`. Raises OSError for a URL or /vsi path, which is not on disk."""
    # rasterio.open takes one driver at most.
    return DatasetReader(str(path.resolve(strict=True)), driver=list(drivers), sharing=False, **options)
