"""The collect job: one look at an import folder."""

import time

from sqlalchemy import select

from tilewise.database import now
from tilewise.errors import ConflictError, TilewiseError
from tilewise.imagery import scenes, uploads
from tilewise.imagery.tables import ImportFolder, Upload
from tilewise.intake.folders import Memory
from tilewise.intake.listing import Listing, list_folder
from tilewise.intake.planning import Intake
from tilewise.intake.schemas import Collected, FolderIn, PlannedScene, PlanOut
from tilewise.jobs.attempts import succeed
from tilewise_worker.tasks.run import Run

STILL_SECONDS = 2
"""How long files must stay the same at a first look. At a later one, it is the time since the last."""


def collect(run: Run) -> None:
    request, settings = FolderIn.model_validate(run.attempt.arguments), run.service.settings
    own = select(ImportFolder).filter_by(job_id=run.attempt.job_id)
    with run.reading() as (db, project):
        folder = db.scalar(own)
    if folder is None and not request.dry_run:
        raise ConflictError("This folder has since been imported again, or is no longer watched.")
    memory = Memory.model_validate(folder.memory if folder else {})

    run.stage("listing")
    listing = first = list_folder(request.path, settings)
    if not (memory.listing or request.dry_run):
        time.sleep(STILL_SECONDS)
        listing = list_folder(request.path, settings)
    digest = listing.digest([*listing.files, *(entry.path for entry in listing.left_out)])
    found = Collected(plan=PlanOut(scenes=[], unpaired=[], left_out=[]), added=[], known=0, failures=[])
    if digest != memory.listing or memory.waiting:
        intake = Intake(listing.files, request.options)
        found.plan = intake.plan(project.kind, resolution=project.resolution)
        found.plan.left_out += listing.left_out
        if not request.dry_run:
            still = memory.waiting if memory.listing else {first.digest(s.files) for s in found.plan.scenes}
            memory = _take(run, intake, listing, found, still=still, settled=memory.settled)
            memory.listing = digest
            found.plan.scenes = []  # every list of jobs would carry them

    with run.storing() as (db, _, job):
        if folder := db.scalar(own):
            folder.memory, folder.looked_at = memory.model_dump(mode="json"), now()
        summary = (
            f"{len(found.added):,} added, {found.known:,} already there, {len(found.failures):,} failed."
        )
        planned = f"It holds {len(found.plan.scenes):,} scenes."
        succeed(job, summary=planned if request.dry_run else summary, **found.model_dump(mode="json"))


def _take(
    run: Run,
    intake: Intake,
    listing: Listing,
    found: Collected,
    *,
    still: set[str],
    settled: dict[str, str | None],
) -> Memory:
    """Adds each scene whose files have stood still, unless they have been tried as they are."""
    progress, memory, plan = run.stage("copying"), Memory(), found.plan
    for done, scene in enumerate(plan.scenes):
        key = listing.digest(scene.files)
        if key in settled:
            memory.settled[key] = settled[key]
        elif key not in still:
            memory.waiting.add(key)
            found.failures += (
                [] if run.attempt.arguments["watch"] else [f"{scene.name} is still being copied."]
            )
        else:
            progress(done / len(plan.scenes))
            memory.settled[key] = scene.refusal or _add(run, intake, listing, scene, found)
            found.failures += filter(None, [memory.settled[key]])
    memory.problems = [
        *(entry.reason for entry in plan.left_out if entry.failed),
        *filter(None, memory.settled.values()),
        *(f"{date.path} has no other date yet." for date in plan.unpaired),
    ]
    found.failures += [entry.reason for entry in plan.left_out if entry.failed]
    return memory


def _add(run: Run, intake: Intake, listing: Listing, scene: PlannedScene, found: Collected) -> str | None:
    """Returns why it could not be added. Ingest reads a copy, which cannot change under it."""
    copies: dict[str, Upload] = {}
    try:
        for path in scene.files:
            copies[path] = uploads.store(
                run.service, project_id=run.attempt.project_id, name=path, chunks=listing.chunks(path)
            )
        with run.storing() as (db, project, job):
            stored, is_new = scenes.add(
                db, project=project, request=intake.request(scene, lambda p: copies[p].id)
            )
            db.scalars(select(ImportFolder).filter_by(job_id=job.id)).one().added += is_new
    except (TilewiseError, FileNotFoundError, PermissionError) as error:
        return str(error) if isinstance(error, TilewiseError) else f"{scene.name}: {error.strerror}."
    finally:
        uploads.discard_unused(run.service, list(copies.values()))
    found.added += [stored.job_id] * is_new
    found.known += not is_new
    return None
