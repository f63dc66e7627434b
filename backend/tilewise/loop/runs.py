"""A run: look for new scenes, retrain, rescan, and open a round if budget is left."""

from datetime import datetime

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import ImportFolder
from tilewise.jobs.queueing import run_again
from tilewise.jobs.schemas import JobOut
from tilewise.jobs.tables import STOPPED, Job
from tilewise.loop.schemas import RunOut, RunOutcome, StatusOut
from tilewise.projects.lifecycle import request_training
from tilewise.projects.tables import Project


def start(db: Session, *, project: Project, trigger: str) -> None:
    """The caller holds the project's lock, and advances it. What finds nothing changed is skipped."""
    request_training(project, trigger=trigger)
    idle = (
        select(ImportFolder)
        .join(Job)
        .where(ImportFolder.project_id == project.id, Job.finished_at.is_not(None))
    )
    for folder in db.scalars(idle.where(ImportFolder.watch).with_for_update(of=Job, skip_locked=True)).all():
        # As at a first look, new files need to stand still only briefly.
        folder.memory = folder.memory | {"listing": ""}
        run_again(db, folder.job)


def describe(db: Session, *, project: Project, since: datetime, status: StatusOut) -> RunOut:
    own = (
        select(Job)
        .filter_by(project_id=project.id)
        .where(Job.kind.in_(["collect", "ingest", "train", "rank"]))
    )
    jobs = db.scalars(
        own.where(or_(Job.finished_at.is_(None), Job.finished_at >= since)).order_by(Job.id)
    ).all()
    outcome: RunOutcome = "skipped"
    if status.working:
        outcome = "running"
    elif any(job.state in STOPPED or (job.result or {}).get("failures") for job in jobs):
        outcome = "failed"
    elif any(job.kind in ("ingest", "rank") or (job.result or {}).get("model_id") for job in jobs):
        outcome = "done"
    return RunOut(
        since=since, outcome=outcome, jobs=[JobOut.model_validate(job) for job in jobs], status=status
    )
