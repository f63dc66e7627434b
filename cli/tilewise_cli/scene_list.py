"""The scenes that a user names: as arguments, or in a list of one name a line."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from tilewise.errors import InvalidInputError, NotFoundError
from tilewise.exchange.names import NameIndex
from tilewise.spreadsheets import read_text

PADDING = " \t\u00a0\u200b\ufeff\x1a,;\"'"
"""What editors and spreadsheets leave around a name."""


def read_scene_list(path: Path, scenes: Collection[str]) -> set[str]:
    """Every line must name one of `scenes`: a test scene that was passed over would be trained on."""
    if not path.is_file():
        raise InvalidInputError(f"{path} is not a file. Give a text file that lists scenes.")
    index, listed = NameIndex(scenes), set()
    for number, line in enumerate(read_text(path, name=str(path)).splitlines(), start=1):
        entry = line.strip(PADDING)
        # In a line of several paths, all but the last would pass for its folders.
        is_one_path = not re.search(r"(^#|[,;\t]|\.\w+ ).*[/\\]", entry)
        if is_one_path and (name := index.find(entry)):
            listed.add(name)
        elif entry and not entry.startswith("#"):
            example = f", such as {min(scenes)!r}" if scenes else ""
            raise InvalidInputError(
                f"Line {number} of {path} is {entry[:80]!r}, which is not among the scenes. "
                f"Give one name a line{example}, and start any other line with #."
            )
    if not listed:
        raise InvalidInputError(f"{path} names no scene. List scenes in it, one a line.")
    return listed


def find_scenes(names: Iterable[str], scenes: Collection[str]) -> set[str]:
    """Takes names as a command's arguments give them, with or without their extension."""
    index, found = NameIndex(scenes), set()
    for name in names:
        if (scene := index.find(name)) is None:
            raise NotFoundError(f"There is no scene {name}. See `tilewise scenes list`.")
        found.add(scene)
    return found
