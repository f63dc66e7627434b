"""CSV that a spreadsheet opens as it is meant."""

import csv
import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

_NOT_PLAIN = ("=", "+", "-", "@", "\t", "\r", "'")
"""What starts a formula, and the apostrophe that disarms one, so that a reader can always take one off."""


def write(path: Path, columns: Iterable[str], rows: Iterable[Mapping[str, Any]]) -> None:
    names = list(columns)
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        writer = csv.writer(file)
        writer.writerow(names)
        writer.writerows([_cell(row[name]) for name in names] for row in rows)


def _cell(value: object) -> object:
    match value:
        case str() if value.startswith(_NOT_PLAIN):
            return f"'{value}"
        case list():
            return json.dumps(value, ensure_ascii=False)
        case datetime():
            return value.isoformat(timespec="seconds")
    return value
