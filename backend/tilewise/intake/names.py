"""What a path says of when its raster was taken, and of what."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePosixPath


def alone(pattern: str) -> re.Pattern[str]:
    """As a word of its own, in any letter case."""
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)


# Letters and numbers count only as whole folders: in a file's name, they are more often the site's.
_BEFORE = alone("before|pre|(?<![^/])(?:a|old|(?:t|time|im|img|image)_?1)(?=/)")
_AFTER = alone("after|post|(?<![^/])(?:b|new|(?:t|time|im|img|image)_?2)(?=/)")
_DATE = re.compile(
    r"(?<!\d)(?:19|20)\d\d(?:[-_.]?(?:0[1-9]|1[0-2])(?:[-_.]?[0-3]\d(?:T\d{4,6}Z?)?)?)?(?!\d)", re.IGNORECASE
)


def stem(path: str) -> str:
    return re.sub(r"\.[^./]*$", "", path)


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", folded(text)))


def side(path: str) -> int:
    """Negative for a file that is called before, and positive for one that is called after."""
    marks = (bool(_AFTER.search(part)) - bool(_BEFORE.search(part)) for part in re.findall("[^/]+/?", path))
    return next((mark for mark in reversed(list(marks)) if mark), 0)


def date_digits(path: str) -> str:
    """They sort as the dates do, in paths of one pattern."""
    return re.sub(r"\D", "", "".join(_DATE.findall(path)))


def fullest_date(path: str) -> str:
    """As YYYYMMDD, or as much of it as the path gives."""
    return max((re.sub(r"\D", "", date)[:8] for date in reversed(_DATE.findall(path))), key=len, default="")


def _unmarked(path: str) -> str:
    return _AFTER.sub("", _BEFORE.sub("", stem(path)))


def _in_undated_folders(path: str) -> str:
    folders, _, name = _unmarked(path).rpartition("/")
    return f"{_DATE.sub('', folders)}/{name}"


LIKENESSES: tuple[Callable[[str], str], ...] = (
    _unmarked,
    # Before dates in file names, since the chips of a numbered set pass through 1900 to 2099.
    _in_undated_folders,
    lambda path: _DATE.sub("", _unmarked(path)),
    lambda path: _unmarked(file_name(path)),
    lambda path: _DATE.sub("", _unmarked(file_name(path))),
)
"""What two dates of one ground must have in common, from the surest evidence to the weakest."""


def pair_name(after: str) -> str:
    """The later file's name, or else its folder's, less any word for after. Masks are matched to it."""
    plain = (re.sub(r"([-_ .])[-_ .]+", r"\1", _AFTER.sub("", part)) for part in stem(after).split("/"))
    return next(filter(None, (part.strip("-_ .") for part in reversed(list(plain)))), file_name(after))


def in_folders(path: str, depth: int) -> str:
    return "/".join(PurePosixPath(path).parts[-depth - 1 :])


def natural(path: str) -> list[str]:
    """A key that puts 2 before 10."""
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", path)]
