"""What a file's name says of its place in a delivery: a part of a mosaic, or the sidecar of a raster."""

import re
from pathlib import PurePosixPath
from typing import Literal

IMAGE_SUFFIXES = {".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jp2", ".ntf", ".nitf", ".webp"}

MAX_PARTS = 1000

SidecarKind = Literal["world", "prj", "aux", "rpc", "mask", "metadata"]

_PART = re.compile(r"[-_. ]?(?<![a-z0-9])R(\d{1,3})[-_]?C(\d{1,3})(?![a-z0-9])", re.IGNORECASE)


def part_position(name: str) -> tuple[int, int] | None:
    """The row and column in a name such as port_R1C2.tif."""
    found = _PART.search(name)
    return (int(found[1]), int(found[2])) if found else None


def whole_name(name: str) -> str:
    """That of the mosaic which a part belongs to."""
    return _PART.sub("", name, count=1)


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
    names[f"dim_{whole_name(stem).removeprefix('img_')}.xml"] = "metadata"  # Airbus
    names[f"{stem.removesuffix('_sr')}_metadata.xml"] = "metadata"  # Planet
    return names
