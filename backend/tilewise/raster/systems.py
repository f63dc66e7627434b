"""The coordinate reference systems that files and users name."""

import re

from rasterio.crs import CRS

from tilewise.errors import InvalidInputError
from tilewise.raster.gdal import gdal_environment
from tilewise.raster.screening import names_a_file

_CODE = re.compile(
    r"(?:urn:ogc:def:crs:|https?://www\.opengis\.net/def/crs/)?"
    r"(?:([a-z]+)[:/ ]+(?:[\d.]+[:/])?)?(\d+|crs84h?)",
    re.IGNORECASE,
)


def parse_crs(text: str, *, owner: str | None = None) -> CRS:
    """A code, WKT or a PROJ string. GDAL's own reading of such text would also open a path or a URL."""
    text = text.strip()
    subject = f"The CRS of {owner}, {text[:60]!r}," if owner else f"The CRS {text[:60]!r}"
    way_out = "Give a code such as EPSG:32631, or WKT."
    if names_a_file(text):
        raise InvalidInputError(f"{subject} points at another file. {way_out}")
    try:
        with gdal_environment():
            if code := _CODE.fullmatch(text):
                authority, number = (code[1] or "EPSG", code[2]) if code[2].isdigit() else ("EPSG", "4326")
                return CRS.from_authority(authority.upper(), number)
            return CRS.from_proj4(text) if text.startswith("+proj=") else CRS.from_wkt(text)
    except (ValueError, OverflowError) as error:
        raise InvalidInputError(f"{subject} is not known. {way_out}") from error
