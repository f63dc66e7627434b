"""The ingest job: from uploads to a stored scene and its tiles."""

from contextlib import ExitStack

from sqlalchemy import select

from tilewise.errors import ConflictError
from tilewise.imagery import scenes, uploads
from tilewise.imagery.schemas import DateIn
from tilewise.imagery.tables import Scene
from tilewise.jobs.attempts import succeed
from tilewise.raster.ingest import ingest_scene
from tilewise_worker.tasks.run import Run


def ingest(run: Run) -> None:
    files = run.service.files
    with run.reading() as (db, project):
        scene = db.scalar(select(Scene).filter_by(job_id=run.attempt.job_id))
        if scene is None:
            raise ConflictError("This scene has since been added again, by a later job.")
        dates = [DateIn.model_validate(date) for date in run.attempt.arguments["dates"]]
        sources = uploads.deliveries(db, files, project_id=project.id, dates=dates)

    with ExitStack() as stack:
        partials = [stack.enter_context(files.writing(key)) for key in scene.raster_keys]
        progress = run.stage("ingesting")
        ingested = ingest_scene(
            sources, partials, tile_size=project.tile_size, progress=progress, resolution=project.resolution
        )

    with run.storing() as (db, project, job):
        scene = db.get_one(Scene, scene.id)
        scenes.store_ingested(db, project=project, scene=scene, ingested=ingested)
        registration = ingested.description.registration
        summary = f"{scene.tile_count:,} tiles. {registration.summary if registration else ''}".strip()
        succeed(job, summary=summary, scene_id=scene.id, flagged=bool(registration and registration.flagged))
