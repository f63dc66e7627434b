"""The `tilewise` command."""

import sys

from pydantic import ValidationError
from typer import Typer

from tilewise.errors import TilewiseError, describe_faults
from tilewise_cli.commands import (
    accounts,
    areas,
    exports,
    imports,
    inspection,
    intake,
    jobs,
    labels,
    models,
    operations,
    predictions,
    projects,
    review,
    scenes,
    servers,
)
from tilewise_cli.simulation import command as simulation
from tilewise_worker.learning.errors import LearningError

app = Typer(
    help="Label satellite imagery with active learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (
    servers.app,
    operations.app,
    inspection.app,
    accounts.app,
    projects.app,
    intake.app,
    models.app,
    predictions.app,
    review.app,
):
    app.add_typer(commands)
for commands in (imports.app, exports.app):
    labels.app.add_typer(commands)
app.add_typer(scenes.app, name="scenes")
app.add_typer(labels.app, name="labels")
app.add_typer(areas.app, name="areas")
app.add_typer(jobs.app, name="jobs")
app.add_typer(simulation.app, name="simulate")


def main() -> None:
    try:
        app(prog_name="tilewise")
    except (TilewiseError, LearningError) as error:
        sys.exit(str(error))
    except ValidationError as error:
        sys.exit(describe_faults(error.errors()))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else str(error))


if __name__ == "__main__":
    main()
