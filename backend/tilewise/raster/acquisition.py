"""When a raster was taken, by its metadata or the name that its vendor gave it."""

import re
from collections.abc import Iterable, Mapping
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
_VENDORS_FIELDS = ("firstLineTime", "earliestAcqTime", "acquisitionDateTime", "IMAGING_DATE")
"""Maxar's two, Planet's and Airbus's."""
_VENDORS_NAMES = re.compile(
    r"^T\d\d[A-Z]{3}_(\d{8}T\d{6})_"  # Sentinel-2
    r"|^L[COTEM]0\d_L\w{3}_\d{6}_(\d{8})_"  # Landsat, whose second date is that of processing
    r"|^(\d{8}_\d{6})_(?:\d\d?_)?(?:[\da-f]{4}|ssc\w+?)_"  # Planet
)


def acquisition_time(dataset: DatasetReader) -> datetime | None:
    return time_in_tags(dataset.tags() | dataset.tags(ns="IMAGERY"))


def time_in_tags(tags: Mapping[str, str]) -> datetime | None:
    upper = {key.upper(): value for key, value in tags.items()}
    return _first_time(upper[tag] for tag in _TAGS if tag in upper)


def time_in_metadata(text: str) -> datetime | None:
    """In a vendor's .IMD or XML."""

    def values(field: str) -> list[str]:
        return re.findall(rf"\b{field}\s*[=>]\s*([\d:.TZ+-]+)", text, re.IGNORECASE)

    time_of_day = "".join(f"T{time}" for time in values("IMAGING_TIME")[:1])
    stated = (value for field in _VENDORS_FIELDS for value in values(field))
    return _first_time(value if "T" in value else value + time_of_day for value in stated)


def time_in_name(name: str) -> datetime | None:
    found = _VENDORS_NAMES.match(name)
    return _first_time(filter(None, found.groups())) if found else None


def _first_time(texts: Iterable[str]) -> datetime | None:
    """In UTC, which is also assumed where the metadata names no zone."""
    for text in texts:
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(_as_iso(text.strip()))
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def _as_iso(text: str) -> str:
    text = re.sub(r"^(\d{8})(\d{6})$", r"\1T\2", text)  # NITF 2.1
    return re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", text)  # EXIF
