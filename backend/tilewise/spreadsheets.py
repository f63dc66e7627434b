"""Reading a CSV file as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tilewise.errors import InvalidInputError, TooLargeError

MAX_BYTES = 2**28

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 30
_PADDING = " \t\r\n\u00a0\u200b\ufeff\x1a"
_GUARDED_FORMULA = re.compile(r"^'(?=[=+\-@\t\r'])")

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and the other headings that it may have."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column name, without padding. Empty text for a column that the file lacks."""


def read_rows(path: Path, *, name: str, columns: Columns, optional: Collection[str] = ()) -> list[Row]:
    """The rows under the first that has a heading for each column, `optional` ones aside."""
    text = read_text(path, name=name)
    required = [column for column in columns if column not in optional]
    for separator in _SEPARATORS:
        records = _records(text, separator, name)
        for _, headings in islice(records, _MOST_TITLE_ROWS):
            places = _places(headings, columns)
            if any(places.values()) and all(places[column] for column in required):
                return list(_rows(records, headings, places, name))
    raise InvalidInputError(
        f"{name} has no row of headings with {', '.join(required or columns)}. Add one above the values."
    )


def read_text(path: Path, *, name: str, most_bytes: int = MAX_BYTES) -> str:
    size = path.stat().st_size
    if size > most_bytes:
        raise TooLargeError(f"{name} is {size:,} bytes; the limit is {most_bytes:,}. Split it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidInputError(f"{name} is not text in UTF-8. Save it again with that encoding.") from error


def _records(text: str, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty, each with the line that it starts on."""
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    try:
        for record in reader:
            cells = [_GUARDED_FORMULA.sub("", cell.strip(_PADDING)) for cell in record]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InvalidInputError(
            f"Line {line} of {name} cannot be read ({error}). Look for a quote that is not closed."
        ) from error


def _places(headings: list[str], columns: Columns) -> dict[str, list[int]]:
    """Where each column is. Its own name goes before its other headings."""
    keys = [_key(heading) for heading in headings]
    found = {}
    for column, others in columns.items():
        best = next((key for key in map(_key, (column, *others)) if key in keys), None)
        found[column] = [place for place, key in enumerate(keys) if key == best]
    return found


def _rows(
    records: Iterator[tuple[int, list[str]]], headings: list[str], places: dict[str, list[int]], name: str
) -> Iterator[Row]:
    for column, found in places.items():
        if len(found) > 1:
            raise InvalidInputError(f"{name} has two columns for {column}. Remove or rename one.")
    for line, cells in records:
        if any(cells[len(headings) :]):
            raise InvalidInputError(
                f"Line {line} of {name} has more values than there are headings. "
                "Put quotes around any value that holds the separator."
            )
        if cells != headings:  # as where two files were joined
            cells += [""] * (len(headings) - len(cells))
            yield Row(line, {column: cells[found[0]] if found else "" for column, found in places.items()})


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()
