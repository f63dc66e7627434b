"""When a raster was taken, by its metadata."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from rasterio.io import DatasetReader

# TIFFTAG_DATETIME is left out: it says when the file was written.
_TAGS = (
    "ACQUISITIONDATETIME",
    "ACQUISITION_DATETIME",
    "ACQUISITION_DATE",
    "ACQUISITION_START_TIME",
    "SENSING_TIME",
    "PRODUCT_START_TIME",
    "DATE_ACQUIRED",
    "NITF_IDATIM",
    "EXIF_DATETIMEORIGINAL",
)


def acquisition_time(dataset: DatasetReader) -> datetime | None:
    """In UTC, which is also assumed where the metadata names no zone."""
    tags = {key.upper(): value for key, value in (dataset.tags() | dataset.tags(ns="IMAGERY")).items()}
    for tag in _TAGS:
        with suppress(KeyError, ValueError, OverflowError):
            time = datetime.fromisoformat(_as_iso(tags[tag].strip()))
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def _as_iso(text: str) -> str:
    text = re.sub(r"^(\d{8})(\d{6})$", r"\1T\2", text)  # NITF 2.1
    return re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", text)  # EXIF
