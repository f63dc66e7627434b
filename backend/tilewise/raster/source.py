"""A file from a user, and opening it as a raster without trusting it."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from rasterio.errors import CRSError, RasterioIOError
from rasterio.io import DatasetReader

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.raster.gdal import gdal_environment, open_dataset
from tilewise.raster.screening import cites_a_file, has_swelling_text, names_a_file

DRIVERS = ("GTiff", "PNG", "JPEG", "JP2OpenJPEG", "NITF", "WEBP")

MAX_SIDE = 250_000
MAX_PIXELS = 10_000_000_000
MAX_BANDS = 64
MAX_ROW_BYTES = 4 * 2**20
MAX_BLOCK_BYTES = 2**30

_SIGNATURES = {
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "JPEG 2000": rb"....jP  |\xff\x4f\xff\x51",
    "NITF": rb"NITF|NSIF",
    "WebP": rb"RIFF....WEBP",
}


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    """What the user calls the file. Messages use this, never `path`."""
    drivers: tuple[str, ...] = DRIVERS
    """Others are only for a user's own files, on their own machine."""

    @property
    def file_name(self) -> str:
        return PureWindowsPath(self.name).name


@contextmanager
def open_raster(source: Source) -> Iterator[DatasetReader]:
    """Open by content, alone, with an allowed driver; refuse what the header shows cannot be read."""
    if not source.path.is_file():
        raise InvalidInputError(f"{source.name} is not a file. Give one image file, not a folder or a URL.")
    _screen(source)
    with gdal_environment():
        try:
            dataset = open_dataset(source.path, drivers=source.drivers)
        except (RasterioIOError, CRSError, UnicodeDecodeError) as error:
            raise _unopenable(source) from error
        with closing(dataset):
            _check_layout(dataset, source.name)
            _check_size(dataset, source.name)
            yield dataset


@contextmanager
def reading_pixels(source: Source) -> Iterator[None]:
    """Blame the file for a failure to decode it. GDAL's text is left out: it names the server's path."""
    try:
        yield
    except RasterioIOError as error:
        raise InvalidInputError(
            f"{source.name} is truncated or damaged: some of its pixels cannot be read. "
            "Copy or download it again."
        ) from error


def _screen(source: Source) -> None:
    if not os.access(source.path, os.R_OK):
        raise InvalidInputError(f"{source.name} may not be read. Check its permissions.")
    if has_swelling_text(source.path):
        raise TooLargeError(f"{source.name} holds too much compressed text. Save it again without metadata.")
    if cites_a_file(source.path):
        raise _crs_points_away(source.name)


def _crs_points_away(name: str) -> InvalidInputError:
    return InvalidInputError(
        f"The CRS of {name} points at another file. Set a code with gdal_translate -a_srs."
    )


def _unopenable(source: Source) -> InvalidInputError:
    with source.path.open("rb") as file:
        start = file.read(1024)
    if not start:
        return InvalidInputError(f"{source.name} is empty. Copy or download it again.")
    if "VRT" in source.drivers:
        return InvalidInputError(f"{source.name} is not a VRT that GDAL can open. Check it with gdalinfo.")
    if b"<VRTDataset" in start:
        return InvalidInputError(
            f"{source.name} is a VRT, which only points at other files. "
            "Send it with `tilewise import`, which makes a GeoTIFF of it."
        )
    for form, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return InvalidInputError(
                f"{source.name} is truncated or damaged: it starts as a {form} file, but its header "
                "cannot be read. Copy or download it again."
            )
    return InvalidInputError(
        f"{source.name} is not a raster in a known format. Use GeoTIFF, JPEG 2000, NITF, PNG, JPEG or WebP."
    )


def _check_layout(dataset: DatasetReader, name: str) -> None:
    # GDAL would open the file that this tag names with any driver, on first asking for a mask.
    if dataset.get_tag_item("OVERVIEW_FILE", "OVERVIEWS"):
        raise InvalidInputError(
            f"{name} points at another file for its overviews. Write it again with gdal_translate."
        )
    if any(crs and names_a_file(crs.to_wkt(version="WKT2_2019")) for crs in (dataset.crs, dataset.gcps[1])):
        raise _crs_points_away(name)
    if len(set(dataset.dtypes)) != 1:
        raise InvalidInputError(
            f"{name} has no bands, or bands of different types. "
            "Write its image to a GeoTIFF with gdal_translate."
        )


def _check_size(dataset: DatasetReader, name: str) -> None:
    width, height = dataset.width, dataset.height
    check_size(name, width=width, height=height)
    if dataset.count > MAX_BANDS:
        raise TooLargeError(
            f"{name} has {dataset.count} bands; the limit is {MAX_BANDS}. "
            "Keep the ones you need with gdal_translate -b."
        )
    pixel_bytes = dataset.count * value_type(dataset).itemsize
    check_row(name, width=width, pixel_bytes=pixel_bytes)
    block_height, block_width = dataset.block_shapes[0]
    if block_height * block_width * pixel_bytes > MAX_BLOCK_BYTES:
        raise TooLargeError(
            f"{name} is stored in blocks of {block_width:,} × {block_height:,} pixels, too large to "
            "decode at once. Write it again with gdal_translate -co TILED=YES."
        )


def value_type(dataset: DatasetReader) -> np.dtype[Any]:
    """The type of the arrays that reading gives. NumPy has no complex integers."""
    return np.dtype("complex64" if dataset.dtypes[0] == "complex_int16" else dataset.dtypes[0])


def check_row(name: str, *, width: int, pixel_bytes: int) -> None:
    if width * pixel_bytes > MAX_ROW_BYTES:
        raise TooLargeError(
            f"One row of {name} takes {width * pixel_bytes:,} bytes; the limit is {MAX_ROW_BYTES:,}. "
            "Cut it into narrower parts, or keep fewer bands."
        )


def check_size(name: str, *, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise TooLargeError(
            f"{name} is {width:,} × {height:,} pixels; the limits are {MAX_SIDE:,} a side "
            f"and {MAX_PIXELS:,} in all. Cut it into parts."
        )
