"""Labels in and out."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer, echo

from tilewise.errors import InvalidInputError
from tilewise_cli import credentials, folders
from tilewise_cli.client import without_nones
from tilewise_cli.credentials import ProjectName

NAMES_SHOWN = 5

app = Typer()
labels = Typer(help="Import and export labels.", no_args_is_help=True)
app.add_typer(labels, name="labels")


@labels.command("import")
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
    result = client.result_of(client.send("POST", "/imports", body))
    by_cause = defaultdict(list)
    for problem in result["problems"]:
        by_cause[problem["cause"]].append(problem["name"])
    for cause, names in by_cause.items():
        more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
        echo(f"{', '.join(names[:NAMES_SHOWN])}{more}: {cause}", err=True)
    echo(result["summary"])
    if result["problems"]:
        raise Exit(1)


@labels.command()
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
    credentials.project(project).download("/labels.geojson", out, layer=layer)


@labels.command()
def queue_evaluation(
    project: ProjectName,
    tiles: Annotated[int | None, Option(help="The size of a sample; 0 stops.", show_default="all")] = None,
    seed: int = 0,
) -> None:
    """Ask analysts to label held-out tiles. They spend no budget."""
    client = credentials.project(project)
    echo(
        client.result_of(client.send("PUT", "/evaluation/sample", {"tiles": tiles, "seed": seed}))["summary"]
    )


@labels.command()
def suggest(
    project: ProjectName,
    count: Annotated[int | None, Option(show_default="one batch")] = None,
    difference: Annotated[float, Option(help="In grey from 0 to 1, for a pixel to differ.")] = 0.02,
    share: Annotated[float, Option(help="Of pixels that differ, for a tile to have changed.")] = 0.1,
) -> None:
    """For change: give the queue's next tiles machine-made labels, by their grey difference."""
    client = credentials.project(project)
    body = without_nones({"count": count, "difference": difference, "share": share})
    echo(client.result_of(client.send("POST", "/suggestions", body))["summary"])
