"""Tying the file names in labels to scenes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PureWindowsPath

from tilewise.errors import InvalidInputError
from tilewise.raster.naming import IMAGE_SUFFIXES, sidecar_names

Window = tuple[int, int, int, int]
"""x, y, width and height."""


class NameIndex:
    """Finds a name as it is or else whatever its folder, letter case and image suffix."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._by_stem[stem_of(name)].append(name)

    def find(self, name: str) -> str | None:
        alike = self._by_stem.get(stem_of(name), [])
        exact = next((form for form in (name, PureWindowsPath(name).name) if form in alike), None)
        if exact is None and len(alike) > 1:
            raise InvalidInputError(f"{name} could be {' or '.join(sorted(alike))}. Give its name in full.")
        return exact or next(iter(alike), None)


def stem_of(name: str) -> str:
    path = PureWindowsPath(name.strip())
    stem = path.stem if path.suffix.lower() in IMAGE_SUFFIXES else path.name
    return unicodedata.normalize("NFC", stem).casefold()


def tile_stem(scene_stem: str, window: Window) -> str:
    """The name of a tile's own files in an export, which leads back to its place in the scene."""
    return "{}__{}_{}_{}_{}".format(scene_stem, *window)


def split_tile_stem(stem: str) -> tuple[str, Window] | None:
    found = re.fullmatch(r"(.+)__(\d{1,6})_(\d{1,6})_(\d{1,6})_(\d{1,6})", stem)
    return (found[1], (int(found[2]), int(found[3]), int(found[4]), int(found[5]))) if found else None


def suffix_of(name: str) -> str:
    return PureWindowsPath(name).suffix.lower()


def is_hidden(name: str) -> bool:
    """What operating systems and editors leave in folders."""
    parts = (part.lower() for part in PureWindowsPath(name).parts if part != "..")
    return any(part.startswith(".") or part in ("__macosx", "thumbs.db", "desktop.ini") for part in parts)


def is_imagery(name: str) -> bool:
    """Data sets keep their scenes in folders with these names, and their masks elsewhere."""
    folders = (part.lower() for part in PureWindowsPath(name).parts[:-1])
    return suffix_of(name) in IMAGE_SUFFIXES and not {"images", "before", "after"}.isdisjoint(folders)


def mask_sidecars(mask_name: str) -> list[str]:
    """In lower case, and in the mask's folder."""
    folder, slash, name = mask_name.lower().rpartition("/")
    return [
        folder + slash + own for own, kind in sidecar_names(name).items() if kind in ("world", "prj", "aux")
    ]
