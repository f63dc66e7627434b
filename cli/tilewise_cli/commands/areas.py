"""Areas of interest and exclusions."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

from tilewise.areas.schemas import AreasFromFile
from tilewise.client import ProjectClient
from tilewise.errors import NotFoundError
from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_rows
from tilewise_cli.shapefiles import with_parts

app = Typer(help="Limit the work to areas of interest, less exclusions.", no_args_is_help=True)


@app.command()
def add(
    project: ProjectName,
    file: Annotated[Path, Argument(help="GeoJSON, GeoPackage or Shapefile.", exists=True, dir_okay=False)],
    exclude: Annotated[bool, Option("--exclude", help="They are ground to leave out.")] = False,
    name_field: Annotated[str | None, Option(help="The field that names them.", show_default="name")] = None,
    crs: Annotated[str | None, Option(help="In place of the file's, such as EPSG:32631.")] = None,
) -> None:
    """Add a file's polygons as areas. Those of one name make one area."""
    client = credentials.project(project)
    request = AreasFromFile(
        uploads=[client.upload(part) for part in with_parts(file)],
        kind="exclusion" if exclude else "interest",
        name_field=name_field,
        crs=crs,
    )
    echo(f"Areas in the file: {len(client.areas.add_from_file(request)):,}.")
    _print_effect(client)


@app.command("list")
def list_areas(project: ProjectName, as_json: AsJson = False) -> None:
    """List the areas."""
    print_rows(credentials.project(project).areas.all(), "id name kind", as_json=as_json)


@app.command()
def remove(project: ProjectName, names: list[str]) -> None:
    """Remove areas. No label is lost."""
    client = credentials.project(project)
    ids = {area.name: area.id for area in client.areas.all()}
    if unknown := [name for name in names if name not in ids]:
        raise NotFoundError(f"There is no area {unknown[0]}. See `tilewise areas list`.")
    for name in dict.fromkeys(names):
        client.areas.remove(ids[name])
    _print_effect(client)


def _print_effect(client: ProjectClient) -> None:
    tiles = client.status().tiles
    echo(f"Tiles outside the areas: {tiles.outside:,}. In the pool: {tiles.pool:,}.")
