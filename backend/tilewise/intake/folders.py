"""The import folders of a project."""

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError
from tilewise.imagery.tables import ImportFolder
from tilewise.intake.listing import locate
from tilewise.intake.schemas import FolderIn, FolderOut
from tilewise.jobs.queueing import cancel, enqueue
from tilewise.jobs.tables import ACTIVE, Job
from tilewise.projects.tables import Project
from tilewise.raster.systems import parse_crs
from tilewise.settings import Settings

_MOST_PROBLEMS = 100


class Memory(BaseModel):
    """Scenes are known by a digest of their files' paths, sizes and times."""

    listing: str = ""
    waiting: set[str] = set()
    settled: dict[str, str | None] = {}
    """Those that were added, or else why they could not be."""
    problems: list[str] = []


def start(db: Session, *, project: Project, request: FolderIn, settings: Settings) -> Job:
    """Asking again for a folder takes the new options, and tries what failed afresh."""
    located = locate(request.path, settings)
    path = str(located)
    if request.options.crs:
        parse_crs(request.options.crs)
    arguments = request.model_dump(mode="json") | {"path": path}
    folder = db.scalar(select(ImportFolder).filter_by(project_id=project.id, path=path))
    if folder and not request.dry_run and folder.job.state in ACTIVE:
        raise ConflictError(f"Job {folder.job_id} is looking at that folder now. Wait for it, or cancel it.")
    job = enqueue(db, project_id=project.id, kind="collect", subject=located.name, arguments=arguments)
    if not request.dry_run:
        folder = folder or ImportFolder(project_id=project.id, path=path, watch=False)
        folder.job, folder.memory, folder.watch = job, {}, request.watch or folder.watch
        db.add(folder)
    return job


def forget(db: Session, *, folder: ImportFolder) -> None:
    """Its scenes stay."""
    if folder.job.state in ACTIVE:
        cancel(db, job=folder.job)
    db.delete(folder)


def describe(folder: ImportFolder) -> FolderOut:
    memory, job = Memory.model_validate(folder.memory), folder.job
    return FolderOut(
        id=folder.id,
        path=folder.path,
        watch=folder.watch,
        job_id=job.id,
        looking=job.state in ACTIVE,
        looked_at=folder.looked_at,
        added=folder.added,
        waiting=len(memory.waiting),
        problems=([job.error] if job.error else []) + memory.problems[:_MOST_PROBLEMS],
    )
