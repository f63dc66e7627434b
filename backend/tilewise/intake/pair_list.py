"""Pairs that a CSV file lists."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from pydantic import TypeAdapter, ValidationError

from tilewise.errors import InvalidInputError, describe_faults
from tilewise.fields import Name
from tilewise.intake import names
from tilewise.intake.schemas import LeftOut, PlannedDate, PlannedScene
from tilewise.raster.naming import IMAGE_SUFFIXES
from tilewise.raster.source import Source
from tilewise.spreadsheets import Row, read_rows

_COLUMNS = {
    "before": ("pre", "earlier", "t1", "a", "before file", "before path", "before image"),
    "after": ("post", "later", "t2", "b", "after file", "after path", "after image"),
    "name": ("scene", "pair"),
    "site": (),
}
_NAME = TypeAdapter(Name)


def is_pair_list(path: str) -> bool:
    return path.lower().endswith(".csv") and "pairs" in names.words(names.file_name(path)).split()


def read_pair_list(source: Source) -> list[Row]:
    rows = read_rows(source.path, name=source.name, columns=_COLUMNS, optional=("name", "site"))
    if not rows:
        raise InvalidInputError(f"{source.name} lists no pairs. Add a row for each, under its headings.")
    return rows


def listed_pairs(
    source: Source, path: str, dates: Sequence[PlannedDate]
) -> tuple[list[PlannedScene], list[LeftOut]]:
    """A row that cannot be followed fails alone. `path` is the list's own, among those of the dates."""
    index, scenes, faults = _DateIndex(dates, path), {}, []
    for row in read_pair_list(source):
        try:
            before, after = (index.find(row.cells[column], column) for column in ("before", "after"))
            if before is after:
                raise InvalidInputError("before and after are the same file.")
            name, site = (_text(row, column) for column in ("name", "site"))
            scene = PlannedScene(name=name, site=site or None, dates=[before, after], paired_by="list")
            scenes[before.path, after.path] = scene
        except InvalidInputError as error:
            faults.append(
                LeftOut(path=path, reason=f"Line {row.line} of {source.name}: {error}", failed=True)
            )
    return list(scenes.values()), faults


def _text(row: Row, column: str) -> str:
    try:
        return row.cells[column] and _NAME.validate_python(row.cells[column])
    except ValidationError as error:
        raise InvalidInputError(f"its {column} cannot be used. {describe_faults(error.errors())}") from error


class _DateIndex:
    """Finds a date by the end of its path, whatever its letter case, slashes and image suffix."""

    def __init__(self, dates: Sequence[PlannedDate], beside: str) -> None:
        self._folder = beside.rpartition("/")[0]
        self._by_name = defaultdict(list)
        for date in dates:
            for path in {date.path, *date.parts, *date.pan}:
                self._by_name[_steps(path)[0]].append((path, date))

    def find(self, cell: str, column: str) -> PlannedDate:
        if not cell:
            raise InvalidInputError(f"its {column} is empty. Name a file there.")
        wanted, exact = _steps(cell), _steps(f"{self._folder}/{cell}")
        ranked = defaultdict(list)
        for path, date in self._by_name[wanted[0]]:
            steps = _steps(path)
            if all(step == own for step, own in zip(wanted, steps, strict=False)):
                same_suffix = PurePosixPath(path).suffix.lower() == PurePosixPath(cell).suffix.lower()
                in_place = names.side(path) == (1 if column == "after" else -1)
                ranked[steps == exact, same_suffix, in_place].append(date)
        if not ranked:
            raise InvalidInputError(f"{cell[:200]} is not among the rasters. Check its spelling, or add it.")
        best = {date.path: date for date in ranked[max(ranked)]}
        if len(best) > 1:
            raise InvalidInputError(f"{cell} could be {' or '.join(sorted(best)[:3])}. Give its folder too.")
        return best.popitem()[1]


def _steps(path: str) -> list[str]:
    """From the file's name outwards."""
    pure = PurePosixPath(names.folded(path.replace("\\", "/")))
    last = pure.stem if pure.suffix in IMAGE_SUFFIXES else pure.name
    return [last, *(step for step in reversed(pure.parent.parts) if step not in ("/", ".."))]
