"""`tilewise import`: from files to scenes."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer, echo

from tilewise.client import ProjectClient
from tilewise.errors import InvalidInputError
from tilewise.intake.schemas import Collected, FolderIn, ImportOptions, PlannedDate, PlanOut
from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName
from tilewise_cli.options import Bands, Crs, band_numbers
from tilewise_cli.output import AsJson, print_json
from tilewise_cli.progress import tracked

app = Typer()

Paths = Annotated[list[Path] | None, Argument(help="Files, folders with all under them, or patterns.")]
Side = Annotated[list[Path] | None, Option(help="A file, folder or pattern of this date. May be repeated.")]


@app.command("import")
def import_imagery(
    project: ProjectName,
    paths: Paths = None,
    before: Side = None,
    after: Side = None,
    pairs: Annotated[
        Path | None, Option(help="A CSV with the columns before and after.", exists=True)
    ] = None,
    bands: Bands = None,
    crs: Crs = None,
    name: Annotated[str | None, Option(help="For a single scene.", show_default="its file's")] = None,
    site: Annotated[
        str | None, Option(help="The ground that they share.", show_default="by footprint")
    ] = None,
    acquired: Annotated[str | None, Option(help="Such as 2024-05-31.", show_default="from metadata")] = None,
    evaluation: Annotated[bool, Option("--evaluation", help="Hold them out from the start.")] = False,
    on_server: Annotated[bool, Option("--on-server", help="The paths are in its import folders.")] = False,
    watch: Annotated[bool, Option("--watch", help="Keep adding from those folders on the server.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show the scenes, and what is left out.")] = False,
    wait: Annotated[bool, Option(help="Wait until they are ingested.")] = True,
    as_json: AsJson = False,
) -> None:
    """Add imagery to a project. A bad file fails alone, and running it again sends only what is missing."""
    options = ImportOptions(
        role="evaluation" if evaluation else "pool",
        site=site,
        acquired_at=_moment(acquired) if acquired else None,
        crs=crs,
        bands=band_numbers(bands),
    )
    client = credentials.project(project)
    if on_server or watch:
        if before or after or pairs or name or len(paths or []) != 1:
            raise InvalidInputError(
                "Give one folder on the server, without --before, --after, --pairs or --name. "
                "Its files are paired by name and footprint, or by a pairs.csv among them."
            )
        request = FolderIn(path=(paths or [])[0].as_posix(), watch=watch, dry_run=dry_run, options=options)
        found = Collected.model_validate(client.jobs.result(client.scenes.import_folder(request)))
    else:
        from tilewise.intake.local import plan_paths
        from tilewise_cli.sending import send

        if bool(before) != bool(after):
            raise InvalidInputError("Give both --before and --after, or neither.")
        settings = client.settings()
        intake, plan = plan_paths(
            paths or [],
            kind=settings.kind,
            before=before or [],
            after=after or [],
            pair_list=pairs,
            options=options,
            resolution=settings.resolution,
        )
        if name and len(plan.scenes) > 1:
            raise InvalidInputError(f"--name is for one scene, and these files make {len(plan.scenes)}.")
        for scene in plan.scenes:
            scene.name = name or scene.name
        found = (
            Collected(plan=plan, added=[], known=0, failures=[]) if dry_run else send(client, intake, plan)
        )
    if dry_run:
        print_json(found.plan) if as_json else _print_plan(found.plan)
        raise Exit(1 if found.plan.failures or not found.plan.scenes else 0)
    _finish(client, found, wait=wait, as_json=as_json)
    raise Exit(1 if found.failures or not (found.added or found.known or watch) else 0)


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as error:
        raise InvalidInputError(
            f"--acquired is {text!r}. Give it as 2024-05-31 or 2024-05-31T10:30Z."
        ) from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _finish(client: ProjectClient, found: Collected, *, wait: bool, as_json: bool) -> None:
    ended = (
        [client.jobs.finished(job) for job in tracked(found.added, "Ingesting", len(found.added))]
        if wait
        else []
    )
    stopped = {
        job.id: job.error or f"{job.subject} was cancelled." for job in ended if job.state != "succeeded"
    }
    found.added = [job for job in found.added if job not in stopped]
    found.failures += stopped.values()
    if as_json:
        print_json(found)
        return
    _print_notes(found.plan)
    for job in ended:
        if job.result and job.result["flagged"]:
            echo(f"check {job.subject}: {job.result['summary']}")
    for failure in found.failures:
        echo(failure, err=True)
    echo(f"{len(found.added)} added, {found.known} already there, {len(found.failures)} failed.")


def _print_plan(plan: PlanOut) -> None:
    for scene in plan.scenes:
        echo(scene.name + (f"  (paired by {scene.paired_by})" if scene.paired_by else ""))
        for label, date in zip(
            ("before  ", "after   ") if scene.paired_by else ("",), scene.dates, strict=True
        ):
            for index, line in enumerate(_lines(date)):
                echo(f"  {label if index == 0 else ' ' * len(label)}{line}")
    _print_notes(plan)
    for failure in plan.failures:
        echo(failure, err=True)
    sound = sum(scene.refusal is None for scene in plan.scenes)
    echo(f"{sound} to import, {len(plan.failures)} would fail. Nothing was sent.")


def _lines(date: PlannedDate) -> list[str]:
    raster = date.raster
    facts = [
        f"{raster.width:,} x {raster.height:,} px",
        f"bands {','.join(map(str, dict.fromkeys(raster.rgb_bands)))} of {raster.bands}",
        f"{raster.metres_per_pixel:.3g} m" if raster.metres_per_pixel else "not georeferenced",
        *([f"{raster.acquired:%Y-%m-%d}"] if raster.acquired else []),
    ]
    roles = {"part": date.parts if len(date.parts) > 1 else [], "pan": date.pan, "sidecar": date.sidecars}
    others = (f"  {role:<7}  {path}" for role, paths in roles.items() for path in paths)
    return [f"{date.path}  ({', '.join(facts)})", *others]


def _print_notes(plan: PlanOut) -> None:
    for date in plan.unpaired:
        echo(f"left out {date.path}: It has no other date. Pair it with --before and --after, or --pairs.")
    for date in (date for scene in plan.scenes for date in scene.dates if date.raster.lacks_crs):
        echo(f"check {date.path}: It has a transform but no CRS. Without --crs, it is not georeferenced.")
    for entry in plan.left_out:
        if not entry.failed:
            echo(f"left out {entry.path}: {entry.reason}")
