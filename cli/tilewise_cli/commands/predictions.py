"""Running a model over whole scenes, on the server or with none."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer, echo

from tilewise.intake.schemas import ImportOptions
from tilewise.predictions.schemas import PredictIn
from tilewise_cli import credentials, saving
from tilewise_cli.credentials import ProjectName
from tilewise_cli.options import Bands, Crs, band_numbers
from tilewise_cli.output import print_rows
from tilewise_cli.scene_list import find_scenes

ROWS_SHOWN = 20

app = Typer()


@app.command()
def predictions(
    project: ProjectName,
    out: Annotated[Path, Argument(help="A new folder, or a .zip.")],
    number: Annotated[int | None, Option("--model", show_default="the live one")] = None,
    names: Annotated[list[str] | None, Option("--scene", help="Only this scene. Repeatable.")] = None,
) -> None:
    """Run a project's model over its scenes: polygons, probabilities, and a table by area and date."""
    client = credentials.project(project)
    ids = {scene.name: scene.id for scene in client.scenes.all()} if names else {}
    request = PredictIn(
        model_id=None if number is None else client.models.numbered(number).id,
        scene_ids=[ids[name] for name in find_scenes(names, ids)] if names else None,
    )
    with saving.archive_for(out) as archive:
        result = client.jobs.download(client.exports.predictions(request), archive)
    _report(result["summary"], result["table"], total=result["table_rows"], out=out)


@app.command()
def predict(
    model: Annotated[Path, Argument(help="What `tilewise models export` made.", exists=True)],
    scene: Annotated[Path, Argument(help="A raster; for change, the earlier one.", exists=True)],
    after: Annotated[Path | None, Argument(help="For change, the later raster.", exists=True)] = None,
    out: Annotated[Path | None, Option(help="A new folder.", show_default="SCENE-predictions")] = None,
    areas: Annotated[Path | None, Option(help="A vector file of areas of interest.", exists=True)] = None,
    exclude: Annotated[Path | None, Option(help="A vector file of ground to leave out.", exists=True)] = None,
    bands: Bands = None,
    crs: Crs = None,
) -> None:
    """Run an exported model over a scene on this computer, with no server."""
    from tilewise_cli import offline

    options = ImportOptions(crs=crs, bands=band_numbers(bands))
    out = out or Path(f"{(after or scene).resolve().stem}-predictions")
    with saving.new_folder(out) as folder:
        paths = [scene, after] if after else [scene]
        outcome = offline.predict(
            model, paths, folder, options=options, area_files={"interest": areas, "exclusion": exclude}
        )
    _report(outcome.summary, outcome.rows, total=len(outcome.rows), out=out)


def _report(summary: str, rows: Sequence[Mapping[str, Any]], *, total: int, out: Path) -> None:
    if rows:
        hidden = ("observed_area", "whole_area", "scenes", *(["unit"] if "count" in rows[0] else []))
        print_rows(rows[:ROWS_SHOWN], " ".join(name for name in rows[0] if name not in hidden), as_json=False)
    if total > ROWS_SHOWN:
        echo(f"… and {total - ROWS_SHOWN:,} more in table.csv.")
    echo(f"{summary} The files are in {out}.")
