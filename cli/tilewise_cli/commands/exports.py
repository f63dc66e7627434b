"""Labels out."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

from tilewise.errors import InvalidInputError
from tilewise.exports.schemas import ExportIn
from tilewise.exports.terms import SUFFIXES, Format, Layer
from tilewise_cli import credentials, saving
from tilewise_cli.credentials import ProjectName

app = Typer()

_BY_SUFFIX: dict[str, Format] = {suffix: form for form, suffix in SUFFIXES.items()} | {".json": "geojson"}


@app.command()
def export(
    project: ProjectName,
    out: Annotated[
        Path, Argument(help="A .geojson, .gpkg or .csv; for other formats a .zip or a new folder.")
    ],
    form: Annotated[Format | None, Option("--format", show_default="from OUT's suffix")] = None,
    layer: Annotated[Layer | None, Option(help="For geojson and csv.")] = None,
    classes: Annotated[list[str] | None, Option("--class", help="Only this class. Repeatable.")] = None,
) -> None:
    """Export the labels for a GIS, a spreadsheet or training code."""
    named = _BY_SUFFIX.get(out.suffix.lower())
    form = form or named
    if form is None:
        raise InvalidInputError(f"End the name {out} in .geojson, .gpkg or .csv, or give a --format.")
    if named != (form if form in SUFFIXES else None):
        raise InvalidInputError(
            f"For {form}, end the name {out} in {SUFFIXES.get(form, '.zip, or name a folder')}."
        )
    if named:
        saving.check_file(out)
    client = credentials.project(project)
    with nullcontext(out) if named else saving.archive_for(out) as destination:
        job = client.exports.labels(ExportIn(format=form, layer=layer, classes=classes))
        result = client.jobs.download(job, destination)
    echo(result["summary"])
