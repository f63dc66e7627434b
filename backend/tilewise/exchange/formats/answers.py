"""Answers for whole tiles: changed or unchanged, or that a tile holds no object."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import partial

import shapely
from shapely import MultiPolygon, Polygon

from tilewise.errors import InvalidInputError
from tilewise.exchange.frames import Target
from tilewise.exchange.reading import Reading
from tilewise.exchange.truth import Entry, Ground, Mark, Truth
from tilewise.raster.source import MAX_SIDE, Source
from tilewise.spreadsheets import Row, read_rows

_YES = {"changed", "change", "yes", "y", "true", "1", "1.0", "positive"}
_NO = {"unchanged", "nochange", "notchanged", "no", "n", "false", "0", "0.0", "negative"}
_NO |= {"empty", "nothing", "nothinghere", "background"}
_COLUMNS = {
    "scene": ["scene name", "image", "file", "file name", "tile", "name"],
    "answer": ["label", "changed", "change", "choice", "class"],
    "x": ["left"],
    "y": ["top"],
    "width": ["w"],
    "height": ["h"],
    "objects": [],
    "classes": [],
}
_THOUSANDS = re.compile(r"(?<=\d)[ '\u00a0\u202f](?=\d{3})|(?<=\d)[.,](?=\d{3}$)(?!000)")


def parse_answer(value: object) -> bool | None:
    """Whether it says that something is there; None if it is no answer."""
    word = re.sub(r"[\s_]|(?<=[a-z])-", "", str(value).casefold())
    return True if word in _YES else False if word in _NO else None


def add_answer(truth: Truth, ground: Polygon, positive: bool, target: Target, reading: Reading) -> None:
    if not positive:
        if not len(target.tree.query(ground, predicate="covers")):
            raise InvalidInputError("It covers no whole tile of its scene. Check the project's tile size.")
        truth.grounds.append(Ground(ground, reading.classes, stated=True))
    elif reading.kind == "objects":
        raise InvalidInputError("It says that objects are there, but not where. Import their outlines.")
    elif not shapely.equals(target.tree.geometries[target.tree.query(ground)], ground).any():
        raise InvalidInputError(
            "It is not one tile of its scene, so which changed is unknown. Check the project's tile size."
        )
    else:
        truth.marks.append(Mark(reading.classes[0], MultiPolygon([ground])))


def csv_entries(source: Source, reading: Reading) -> list[Entry]:
    by_scene = defaultdict(list)
    for row in read_rows(source.path, name=source.name, columns=_COLUMNS, optional=list(_COLUMNS)[2:]):
        if row.cells["scene"]:
            by_scene[row.cells["scene"]].append(row)
        else:
            reading.leave_out(f"Line {row.line} of {source.name}", "It names no scene.")
    # Rows that spell a scene's name in two ways are no rivals, so each spelling is a format of its own.
    return [
        Entry(name, f"CSV {name}", partial(_read, rows, source.name, reading))
        for name, rows in by_scene.items()
    ]


def _read(rows: list[Row], file: str, reading: Reading, target: Target) -> Truth:
    answers: dict[tuple[float, ...], dict[bool, Row]] = defaultdict(dict)
    for row in rows:
        try:
            answers[_ground(row, target).bounds][_answer(row, reading)] = row
        except InvalidInputError as error:
            reading.leave_out(f"Line {row.line} of {file}", error)
    truth = Truth()
    for bounds, given in answers.items():
        for positive, row in given.items():
            try:
                if len(given) > 1:
                    raise InvalidInputError("Another line gives its tile the opposite answer. Remove one.")
                add_answer(truth, shapely.box(*bounds), positive, target, reading)
                if not positive and (asked := row.cells["classes"]):
                    truth.grounds[-1] = truth.grounds[-1]._replace(classes=reading.classes_in(asked))
            except InvalidInputError as error:
                reading.leave_out(f"Line {row.line} of {file}", error)
    return truth


def _answer(row: Row, reading: Reading) -> bool:
    word = row.cells["answer"]
    if word.casefold() == "outlined":
        return parse_answer(row.cells["objects"]) is not False
    if word.casefold() in ("", "skipped", "unlabelled"):
        raise InvalidInputError("Its tile was skipped, or has no answer.")
    if (answer := parse_answer(word)) is None:
        known = "changed or unchanged" if reading.kind == "change" else "empty"
        raise InvalidInputError(f"{word[:40]!r} is no answer. Write {known}.")
    return answer


def _ground(row: Row, target: Target) -> Polygon:
    if not any(row.cells[column] for column in ("x", "y", "width", "height")):
        return target.ground
    x, y = _number(row, "x"), _number(row, "y")
    if row.cells["width"] or row.cells["height"]:
        right, bottom = x + _number(row, "width"), y + _number(row, "height")
        return shapely.box(x, y, min(right, target.scene.width), min(bottom, target.scene.height))
    for place in target.tree.query(shapely.points(x, y)):
        if target.tiles[place, :2].tolist() == [x, y]:
            return target.tree.geometries[place]
    raise InvalidInputError("No tile of its scene starts at its x and y. Give them in scene pixels.")


def _number(row: Row, column: str) -> int:
    """Pixels are whole, so 1.024 is a thousand and more; but 64.000 could be either."""
    text = _THOUSANDS.sub("", row.cells[column]).replace(",", ".")
    with suppress(ValueError):
        if (
            float(text).is_integer()
            and 0 <= float(text) <= MAX_SIDE
            and not re.fullmatch(r"[1-9]\d{0,2}\.000", text)
        ):
            return int(float(text))
    raise InvalidInputError(
        f"Its {column}, {row.cells[column][:40]!r}, is not plainly a count of pixels. Write only digits."
    )
