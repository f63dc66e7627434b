"""A run's folder: what was asked, a row for each round, and each round's outcomes over thresholds."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from tilewise.errors import InvalidInputError

CURVES = "curves.csv"
OUTCOMES = "precision-recall.csv"
RUN = "run.json"


class Run(BaseModel):
    kind: Literal["objects", "change"]
    settings: dict[str, str]
    """As the report shows them."""


class _Round(BaseModel):
    strategy: str
    seed: int
    labels: int


class CurveRow(_Round):
    """The columns that the report reads."""

    round: int
    """0 for the start set."""
    f1: float
    f1_iou50: float | None = None
    error: float | None = None


class OutcomeRow(_Round):
    logit: float
    hits: int
    false_alarms: int
    misses: int


Row = TypeVar("Row", CurveRow, OutcomeRow)


@dataclass(frozen=True)
class Results:
    runs: Sequence[Run]
    curves: Sequence[CurveRow]
    outcomes: Sequence[OutcomeRow]


def begin(folder: Path, run: Run) -> None:
    (folder / RUN).write_text(run.model_dump_json(indent=2), encoding="utf-8")
    for name in (CURVES, OUTCOMES):
        (folder / name).unlink(missing_ok=True)


def append(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """Closes the file again, so that a run that is killed keeps its rows."""
    with path.open("a", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        if file.tell() == 0:
            writer.writeheader()
        writer.writerows(rows)


def read_results(folders: Sequence[Path]) -> Results:
    """Where several runs have the same strategy, seed and labels, the last is kept."""
    runs = []
    curves: dict[tuple[str, int, int], CurveRow] = {}
    outcomes: dict[tuple[str, int, int, float], OutcomeRow] = {}
    for folder in folders:
        try:
            runs.append(Run.model_validate_json((folder / RUN).read_bytes()))
            curves |= {(row.strategy, row.seed, row.labels): row for row in _rows(folder / CURVES, CurveRow)}
            for each in _rows(folder / OUTCOMES, OutcomeRow):
                outcomes[each.strategy, each.seed, each.labels, each.logit] = each
        except (OSError, UnicodeDecodeError, csv.Error, ValidationError) as error:
            raise InvalidInputError(
                f"{folder} does not hold {RUN}, {CURVES} and {OUTCOMES} as a simulation writes them. "
                "Give the --out folder of a run that finished at least one round."
            ) from error
    if len({run.kind for run in runs}) > 1:
        raise InvalidInputError("These runs mix objects and change. Report each kind by itself.")
    return Results(runs, list(curves.values()), list(outcomes.values()))


def _rows(path: Path, model: type[Row]) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = [model.model_validate(row) for row in csv.DictReader(file)]
    if not rows:
        raise csv.Error("no rows")
    return rows
