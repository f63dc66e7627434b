"""Reading a list of scenes: one name a line."""

import re
from collections.abc import Collection
from pathlib import Path

from tilewise.errors import InvalidInputError
from tilewise.exchange.names import NameIndex

PADDING = " \t\u00a0\u200b\ufeff\x1a,;\"'"
"""What editors and spreadsheets leave around a name."""


def read_scene_list(path: Path, scenes: Collection[str]) -> set[str]:
    """Every line must name one of `scenes`: a test scene that was passed over would be trained on."""
    index, listed = NameIndex(scenes), set()
    for number, line in enumerate(_text_of(path).splitlines(), start=1):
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


def _text_of(path: Path) -> str:
    if not path.is_file():
        raise InvalidInputError(f"{path} is not a file. Give a text file that lists scenes.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidInputError(f"{path} is not text in UTF-8. Save it again with that encoding.") from error
