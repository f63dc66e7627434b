"""Labels in."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer, echo

from tilewise.errors import InvalidInputError
from tilewise.exchange.schemas import ImportIn
from tilewise_cli import credentials, folders
from tilewise_cli.credentials import ProjectName

NAMES_SHOWN = 5

app = Typer()


@app.command("import")
def import_labels(
    project: ProjectName,
    paths: Annotated[
        list[Path], Argument(help="COCO .json files, or masks or folders of them.", exists=True)
    ],
    only: Annotated[
        Literal["pool", "evaluation"] | None, Option(help="Label only tiles of this role.")
    ] = None,
    renames: Annotated[
        list[str] | None, Option("--map", metavar="CATEGORY=CLASS", help="Import a COCO category as a class.")
    ] = None,
) -> None:
    """Label whole scenes, matched by file name. What a file does not mark is taken as background."""
    files = folders.files_of(paths)
    formats = {"coco" if path.suffix.lower() == ".json" else "masks" for path in files}
    if len(formats) > 1:
        raise InvalidInputError("Import COCO files and masks one after the other, not together.")
    if faulty := [rename for rename in renames or [] if "=" not in rename]:
        raise InvalidInputError(f"--map {faulty[0]} has no '='. Write it as CATEGORY=CLASS.")
    client = credentials.project(project)
    body = {
        "format": formats.pop(),
        "uploads": [client.upload(path) for path in files],
        "only": only,
        "categories": dict(rename.rsplit("=", 1) for rename in renames or []),
    }
    result = client.jobs.result(client.imports.start(ImportIn.model_validate(body)))
    by_cause = defaultdict(list)
    for problem in result["problems"]:
        by_cause[problem["cause"]].append(problem["name"])
    for cause, names in by_cause.items():
        more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
        echo(f"{', '.join(names[:NAMES_SHOWN])}{more}: {cause}", err=True)
    echo(result["summary"])
    if result["problems"]:
        raise Exit(1)
