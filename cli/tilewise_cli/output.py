"""Printing what the server says. Users' text is never read as markup."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel
from pydantic_core import to_json
from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Option, echo

AsJson = Annotated[bool, Option("--json", help="Print all that the API gives, as JSON.")]


def print_json(value: object) -> None:
    echo(to_json(value, indent=2).decode())


def print_rows(rows: Iterable[BaseModel | Mapping[str, Any]], columns: str, *, as_json: bool) -> None:
    if as_json:
        print_json(list(rows))
        return
    table = Table(box=None, pad_edge=False)
    for column in columns.split():
        table.add_column(column, overflow="fold")
    for row in rows:
        cells = dict(row)
        table.add_row(*(Text(_shown(cells[column])) for column in columns.split()))
    console = Console()
    (console if console.is_terminal else Console(width=10_000)).print(table)


def print_facts(facts: Mapping[str, object]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        echo(f"{name:<{width}}  {_shown(value)}")


def _shown(value: object) -> str:
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.3f}"
        case datetime():
            return value.isoformat(timespec="seconds")
        case list():
            return ", ".join(map(str, value))
    return str(value)
