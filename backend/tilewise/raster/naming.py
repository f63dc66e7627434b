"""What a file's name says of its place in a delivery: a part of a mosaic, a band, or a sidecar."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

IMAGE_SUFFIXES = {".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jp2", ".ntf", ".nitf", ".webp"}

MAX_PARTS = 1000

SidecarKind = Literal["world", "prj", "aux", "rpc", "mask", "metadata"]

_PART = re.compile(r"[-_. ]?(?<![a-z0-9])R(\d{1,3})[-_]?C(\d{1,3})(?![a-z0-9])", re.IGNORECASE)
BAND = re.compile(
    r"(?<![^\W_])(?:b(?:and)?_?(\d\d?)a?|(blue|green|red|nir))(?![^\W_])(?![^/]*/)", re.IGNORECASE
)
"""In a file's name, and not in its folders'."""
_BY_WAVELENGTH = ("blue", "green", "red", "nir")
_COASTAL_FIRST = re.compile(r"L[CO]0?[89]|(?<![^\W_])B0\d", re.IGNORECASE)
"""Landsat 8 and 9, and Sentinel-2, whose band 1 comes before blue."""


def part_position(name: str) -> tuple[int, int] | None:
    """The row and column in a name such as port_R1C2.tif."""
    found = _PART.search(name)
    return (int(found[1]), int(found[2])) if found else None


def whole_name(name: str) -> str:
    """That of the mosaic which a part belongs to."""
    return _PART.sub("", name, count=1)


def band_of(name: str) -> tuple[int, str] | None:
    """The number and the word in a name such as port_B04.tif. The last counts, as in red_sea_B04.tif."""
    found = _band_word(name)
    return found and (int(found[1] or _BY_WAVELENGTH.index(found[2].lower()) + 1), found[0])


def _band_word(name: str) -> re.Match[str] | None:
    return max(BAND.finditer(name), key=re.Match.start, default=None)


def colour_bands(names: Sequence[str]) -> list[str]:
    """Those that hold red, green and blue, if these are a file for each band. Otherwise none."""
    by_number = {
        band[0]: name
        for name in names
        if (band := band_of(name)) and not part_position(name.rpartition("/")[2])
    }
    blue = 2 if 1 not in by_number or _COASTAL_FIRST.search(by_number[1].rpartition("/")[2]) else 1
    colours = [by_number[number] for number in (blue + 2, blue + 1, blue) if number in by_number]
    return colours if len(colours) == 3 and all(map(band_of, names)) else []


def scene_name(name: str) -> str:
    """That of the mosaic or the stack of bands which a file belongs to."""
    found = None if part_position(name) else _band_word(name)
    return f"{name[: found.start()]}bands{name[found.end() :]}" if found else whole_name(name)


def sidecar_names(raster_name: str) -> dict[str, SidecarKind]:
    """The names that a raster's sidecars may have, in lower case. The first to state a thing is believed."""
    path = PurePosixPath(raster_name.lower())
    name, stem, suffix = path.name, path.stem, path.suffix[1:]
    names: dict[str, SidecarKind] = {f"{name}.aux.xml": "aux", f"{name}.msk": "mask"}
    for ending in (f"{suffix[:1]}{suffix[-1:]}w", f"{suffix}w", "wld"):
        names[f"{stem}.{ending}"] = "world"
    for base in (name, stem, whole_name(stem)):
        names |= {f"{base}.prj": "prj", f"{base}.rpb": "rpc", f"{base}_rpc.txt": "rpc"}
        for ending in (".imd", ".xml", "_metadata.xml"):
            names[base + ending] = "metadata"
    airbus = re.sub(r"^img_|_(rgb|ned|p)$", "", whole_name(stem))
    names |= {f"dim_{airbus}.xml": "metadata", f"rpc_{airbus}.xml": "rpc"}
    planet, clipped, _ = re.sub(r"_(sr|harmonized)(?![^_])", "", stem).partition("_clip")
    names[f"{planet}_metadata{clipped}.xml"] = "metadata"
    return names
