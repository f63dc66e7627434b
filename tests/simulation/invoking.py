"""Running the command as a user would."""

import csv

from typer.testing import CliRunner

from tilewise_cli.simulation.command import app

PLAN = {"start": 6, "start-positive": 2, "batch": 8, "budget": 26, "seeds": 1}


def invoke(*words):
    result = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def simulate(data, out, **changes):
    """The rows of curves.csv."""
    options = data | PLAN | {"out": out} | {name.replace("_", "-"): value for name, value in changes.items()}
    words = []
    for name, value in options.items():
        for each in value if isinstance(value, list) else [value]:
            words += [f"--{name}"] if each is True else [f"--{name}", each]
    invoke("objects" if "images" in data else "change", *words)
    return rows_in(out)


def rows_in(out):
    return list(csv.DictReader((out / "curves.csv").read_text().splitlines()))


def column(rows, name, **where):
    return [float(row[name]) for row in rows if all(row[key] == str(value) for key, value in where.items())]
