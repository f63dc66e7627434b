"""File names from users' names, which are never trusted as paths."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from tilewise.raster.naming import IMAGE_SUFFIXES

MOST_BYTES = 180
"""File systems allow 255, and a tile's window and a suffix follow."""

_UNSAFE = re.compile(r'[%<>:"/\\|?*\x00-\x1f]|^\.|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.I)


def safe_stem(name: str) -> str:
    """What some system would refuse, or read as a folder or a device, is percent-encoded."""
    encoded = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
    return encoded.encode()[:MOST_BYTES].decode(errors="ignore")


def scene_stems(names: Sequence[str]) -> list[str]:
    """Without the image's suffix, unless that would make two alike on any file system."""
    short = [safe_stem(_without_suffix(name)) for name in names]
    full = _unless_alike(short, [safe_stem(name) for name in names])
    return _unless_alike(full, [f"{stem}%7E{place}" for place, stem in enumerate(full, start=1)])


def _without_suffix(name: str) -> str:
    suffix = PurePosixPath(name).suffix
    return name.removesuffix(suffix) if suffix.lower() in IMAGE_SUFFIXES else name


def _unless_alike(stems: list[str], longer: list[str]) -> list[str]:
    folded = [unicodedata.normalize("NFC", stem).casefold() for stem in stems]
    uses = Counter(folded)
    return [own if uses[key] == 1 else other for own, key, other in zip(stems, folded, longer, strict=True)]
