"""Labels out."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from tilewise.errors import InvalidInputError
from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName

app = Typer()


@app.command()
def export(
    project: ProjectName,
    out: Annotated[Path, Argument(help="The GeoJSON file to write.", dir_okay=False)],
    layer: Annotated[
        Literal["objects", "tiles"] | None, Option(show_default="objects for objects, tiles for change")
    ] = None,
) -> None:
    """Export the labels as GeoJSON."""
    if out.suffix.lower() not in (".geojson", ".json"):
        raise InvalidInputError(f"Labels export as GeoJSON, so end the name {out} in .geojson.")
    credentials.project(project).exports.geojson(out, layer=layer)
