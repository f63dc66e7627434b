"""Labels in."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal
from zipfile import ZIP_DEFLATED, ZipFile

from typer import Argument, Exit, Option, Typer, echo

from tilewise.errors import InvalidInputError
from tilewise.exchange.names import is_hidden, is_imagery, mask_sidecars
from tilewise.exchange.schemas import ImportIn, ImportReport
from tilewise.raster.naming import IMAGE_SUFFIXES
from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_json, print_rows
from tilewise_cli.shapefiles import with_parts

ROWS_SHOWN = 20

app = Typer()


@app.command("import")
def import_labels(
    project: ProjectName,
    paths: Annotated[
        list[Path] | None, Argument(help="Label files, folders or zip archives.", exists=True)
    ] = None,
    complete: Annotated[
        bool | None,
        Option(
            "--complete/--incomplete",
            help="Whether the files mark everything in their scenes, so that the rest is background.",
            show_default=False,
        ),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only report what would be imported.")] = False,
    checked: Annotated[
        int | None, Option(metavar="JOB", help="Take the files that this dry run sent.")
    ] = None,
    only: Annotated[
        Literal["pool", "evaluation"] | None, Option(help="Label only tiles of this role.")
    ] = None,
    scenes: Annotated[
        list[str] | None, Option("--scene", help="Label only this scene; may be repeated.")
    ] = None,
    renames: Annotated[
        list[str] | None, Option("--map", metavar="CATEGORY=CLASS", help="Import a category as a class.")
    ] = None,
    class_property: Annotated[str | None, Option(help="The property with a feature's category.")] = None,
    crs: Annotated[str | None, Option(help="Of the features, such as EPSG:32631, or `pixels`.")] = None,
    every_date: Annotated[
        bool, Option("--every-date", help="Label all the scenes of the same ground.")
    ] = False,
    as_boxes: Annotated[bool, Option("--as-boxes", help="The polygons are only boxes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import COCO, GeoJSON, GeoPackage, Shapefile, YOLO, Label Studio JSON, masks or a CSV of answers."""
    if complete is None and not dry_run:
        raise InvalidInputError(
            "Say whether the labels are complete. With --complete, what they do not mark trains as "
            "background; with --incomplete, their tiles stay unlabelled. --dry-run only reports."
        )
    if bool(paths) == (checked is not None):
        raise InvalidInputError("Give label files or, after a dry run, --checked with its job; not both.")
    if faulty := [rename for rename in renames or [] if "=" not in rename]:
        raise InvalidInputError(f"--map {faulty[0]} has no '='. Write it as CATEGORY=CLASS.")
    client = credentials.project(project)
    with TemporaryDirectory() as scratch:
        sent = [client.upload(file) for file in dict.fromkeys(_files(paths or [], Path(scratch)))]
    job = client.imports.start(
        ImportIn(
            uploads=sent if checked is None else client.imports.report(client.jobs.get(checked)).uploads,
            complete=complete,
            dry_run=dry_run,
            only=only,
            scenes=scenes or [],
            categories=dict(rename.rsplit("=", 1) for rename in renames or []),
            class_property=class_property,
            crs=crs,
            every_date=every_date,
            as_boxes=as_boxes,
        )
    )
    report = client.imports.report(job)
    if as_json:
        print_json(report)
    else:
        _print(report)
        if dry_run:
            stated = " and --complete or --incomplete" if complete is None else ""
            echo(
                f"To import without sending the files again, give --checked {job.id} in their place{stated}."
            )
    if report.left_out or not report.scenes:
        raise Exit(1)


def _files(paths: Sequence[Path], scratch: Path) -> Iterator[Path]:
    """A folder goes as one archive, which keeps its paths. A mask or a Shapefile brings its other files."""
    beside = cache(lambda folder: {one.name.lower(): one for one in folder.iterdir()})
    for number, path in enumerate(paths):
        if path.is_dir():
            (scratch / str(number)).mkdir()
            yield _packed(path, scratch / str(number) / f"{path.resolve().name}.zip")
        elif path.suffix.lower() in IMAGE_SUFFIXES:
            yield path
            yield from filter(None, map(beside(path.parent).get, mask_sidecars(path.name)))
        else:
            yield from with_parts(path)


def _packed(folder: Path, archive: Path) -> Path:
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    imagery = set(filter(is_imagery, names))
    if imagery:
        echo(f"Files in {folder} that are imagery, and are not sent: {len(imagery):,}.", err=True)
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as packed:
        for name in names:
            if name not in imagery and not is_hidden(name):
                packed.write(folder / name, name)
    return archive


def _print(report: ImportReport) -> None:
    if report.dry_run:
        echo(f"Read as {', '.join(report.formats)}.\n")
        if report.matched:
            rows = [dict(scene) | {"scene": scene.name, "tiles": scene.labels} for scene in report.matched]
            print_rows(rows[:ROWS_SHOWN], "scene tiles objects boxes", as_json=False)
            echo(f"and {report.scenes - ROWS_SHOWN:,} more\n" if report.scenes > ROWS_SHOWN else "")
    if report.categories and (report.dry_run or not all(one.class_name for one in report.categories)):
        rows = [
            {"category": one.name, "count": one.count, "class": one.class_name or "(left out)"}
            for one in report.categories
        ]
        print_rows(rows, "category count class", as_json=False)
        echo()
    for line in (*report.problems, *report.notes):
        echo(line, err=True)
    echo(report.summary)
