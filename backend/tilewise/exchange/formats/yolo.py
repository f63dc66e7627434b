"""YOLO: a text file for each image, with a box or a polygon on each line, in shares of the image's size."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Polygon

from tilewise.errors import InvalidInputError
from tilewise.exchange.formats.drawn import Drawn, truth_of
from tilewise.exchange.frames import Frame, Target
from tilewise.exchange.reading import Reading
from tilewise.exchange.repair import MAX_POINTS, TOO_MANY_POINTS, even_odd, repaired
from tilewise.exchange.truth import Entry, Truth
from tilewise.raster.source import Source
from tilewise.spreadsheets import read_text

_PRECISION = 2e-6
"""Tools write six decimals. What is that near to a pixel's edge or centre was on it."""
_LABEL_LINE = re.compile(r"^\s*\d+(\.0*)?[ \t,;]+[-+.\d]", re.MULTILINE)
_CLASS_NUMBER = re.compile(r"(\d{1,9})(?:\.0*)?\s")


class _Line(NamedTuple):
    name: str
    number: int | None
    """Of its class."""
    rest: str


def is_yolo(source: Source) -> bool:
    """Data sets also hold notes, and lists of images, in text files."""
    text = read_text(source.path, name=source.name)
    return not text.strip() or bool(_LABEL_LINE.search(text))


def yolo_entries(sources: Sequence[Source], names: dict[int, str], reading: Reading) -> list[Entry]:
    files = [(source.name, list(_lines(source))) for source in sources]
    used = [line.number for _, lines in files for line in lines if line.number is not None]
    categories = names or {number: str(number) for number in sorted(set(used) or {0})}
    unnamed = not names and len(categories) == 1
    class_of = {
        number: reading.class_of(name, count=0, unnamed=unnamed) for number, name in categories.items()
    }
    reading.classes_of(categories[number] for number in used if number in categories)
    return [
        Entry(name[: -len(".txt")], "YOLO", partial(_read, lines, class_of, reading)) for name, lines in files
    ]


def _lines(source: Source) -> Iterator[_Line]:
    for place, raw in enumerate(read_text(source.path, name=source.name).splitlines(), start=1):
        if (text := raw.strip()) and not text.startswith("#"):
            start = _CLASS_NUMBER.match(text)
            name = f"Line {place} of {source.name}"
            yield _Line(name, int(start[1]), text[start.end() :]) if start else _Line(name, None, text)


def _read(lines: list[_Line], class_of: dict[int, str | None], reading: Reading, target: Target) -> Truth:
    frame, drawn = target.frame(), []
    for line in lines:
        try:
            if line.number is None:
                raise InvalidInputError("It does not start with a class's number and a space. Mend it.")
            if line.number not in class_of:
                raise InvalidInputError(f"Its class, {line.number}, is not in the list of classes. Add it.")
            if class_name := class_of[line.number]:
                drawn.append(Drawn(line.name, class_name, *_shape(line.rest, frame)))
        except InvalidInputError as error:
            drawn.append(Drawn(line.name, "", fault=str(error)))
    outlines, faults = repaired([one.outline for one in drawn], mend=even_odd)
    drawn = [
        one._replace(outline=outlines[place], fault=faults.get(place, one.fault))
        for place, one in enumerate(drawn)
    ]
    return truth_of(drawn, frame, set(filter(None, class_of.values())), reading)


def _shape(text: str, frame: Frame) -> tuple[Polygon, bool]:
    """And whether it is a box."""
    words = text.split(maxsplit=2 * MAX_POINTS)
    if len(words) > 2 * MAX_POINTS:
        raise InvalidInputError(TOO_MANY_POINTS)
    try:
        shares = np.array(words, dtype=np.float64)
    except ValueError as error:
        raise InvalidInputError("It holds something other than numbers such as 0.25. Mend it.") from error
    if len(shares) % 2 or len(shares) < 4:
        raise InvalidInputError("It is neither a box nor pairs of x and y. Leave out any confidence.")
    if not (np.abs(shares - 0.5) <= 1).all():
        raise InvalidInputError("Its numbers are not from 0 to 1. Divide pixels by the image's size.")
    pairs, size = shares.reshape(-1, 2), np.array([frame.width, frame.height])
    if is_box := len(pairs) == 2:
        pairs = pairs[0] + np.abs(pairs[1]) * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    points = pairs * size
    halves = (points * 2).round() / 2
    return shapely.polygons(np.where(np.abs(points - halves) < _PRECISION * size, halves, points)), is_box
