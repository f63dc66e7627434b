"""What GDAL or PROJ would act on before anything could stop them."""

import re
import struct
from contextlib import suppress
from pathlib import Path

MAX_PNG_TEXT_BYTES = 2**27

# Web Mercator's `+nadgrids=@null` names nothing, unless it begins a list.
_NAMES_A_FILE = re.compile(
    r"(init|file|model|grids)\s*=(?!@null(\s+\+[a-z]|\s*$))|parameterfile|proj4_grids|geoidmodel",
    re.IGNORECASE,
)
_TIFF_LAYOUTS = {b"*": (4, "I", "H", "HHII"), b"+": (8, "Q", "Q", "HHQQ")}
"""For TIFF and BigTIFF: where the first directory's place is, and the forms of it, its count and an entry."""
_GEO_TEXT_TAG, _ASCII = 34737, 2
_MOST_TIFF_TAGS = 4096
_MOST_GEO_TEXT = 2**17
"""GeoTIFF's keys place their text by two 16-bit numbers."""
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_PACKED = (b"zTXt", b"iTXt")
_MOST_PNG_CHUNKS = 100_000
_LARGEST_PNG_TEXT = 8_000_000
_DEFLATE_GROWTH = 1032


def names_a_file(crs: str) -> bool:
    """Whether WKT or a PROJ string points at a grid or another file, which PROJ would open wherever it is."""
    return bool(_NAMES_A_FILE.search(crs))


def cites_a_file(path: Path) -> bool:
    """Whether it is a GeoTIFF with such WKT in its citations, as ArcGIS stores it. Opening it parses that."""
    with path.open("rb") as file, suppress(struct.error, OSError, ValueError):  # GDAL will refuse those
        start = file.read(4)
        order, version = "<" if start.startswith(b"II") else ">", start[2:].strip(b"\0")
        if version not in _TIFF_LAYOUTS:
            return False

        def take(form: str) -> tuple[int, ...]:
            return struct.unpack(order + form, file.read(struct.calcsize(order + form)))

        skipped, place, count, entry = _TIFF_LAYOUTS[version]
        file.seek(skipped)
        file.seek(take(place)[0])
        for _ in range(min(take(count)[0], _MOST_TIFF_TAGS)):
            tag, kind, length, offset = take(entry)
            if tag == _GEO_TEXT_TAG and length > struct.calcsize(place):
                file.seek(offset)
                return kind != _ASCII or names_a_file(
                    file.read(min(length, _MOST_GEO_TEXT)).decode("latin-1")
                )
    return False


def has_swelling_text(path: Path) -> bool:
    """Whether it is a PNG whose notes could unpack past the limit. Opening it unpacks them all."""
    with path.open("rb") as file:
        if file.read(len(_PNG_START)) != _PNG_START:
            return False
        most = 0
        for _ in range(_MOST_PNG_CHUNKS):
            length, kind = struct.unpack(">I4s", file.read(8).ljust(8, b"\0"))
            if kind in (b"IDAT", bytes(4)):
                return most > MAX_PNG_TEXT_BYTES
            most += min(length * _DEFLATE_GROWTH, _LARGEST_PNG_TEXT) if kind in _PNG_PACKED else 0
            file.seek(length + 4, 1)
    return True
