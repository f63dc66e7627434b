"""Tying the file names in labels to scenes."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PureWindowsPath

from tilewise.errors import InvalidInputError

IMAGE_SUFFIXES = {".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jp2", ".ntf", ".nitf", ".webp"}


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
