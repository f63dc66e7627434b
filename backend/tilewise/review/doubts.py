"""Asking a model what it makes of the labels that may be reviewed."""

from datetime import datetime, timedelta

from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session

from tilewise.database import now
from tilewise.imagery.tables import Tile
from tilewise.jobs.queueing import enqueue, run_again
from tilewise.jobs.tables import STOPPED, Job
from tilewise.labelling.tables import Label
from tilewise.models.registry import live_model
from tilewise.projects.tables import Project
from tilewise.review.share import unreviewed
from tilewise.review.tables import Disagreement

REST = timedelta(seconds=30)
"""Between two comparisons that reviewers set off, so that each new label does not load the model."""


def uncompared(project_id: int) -> Select[Label]:
    """Never an evaluation label: to correct those that the model disputes would flatter its F1."""
    compared = exists().where(Disagreement.label_id == Label.id)
    return unreviewed(Label.project_id == project_id, ~compared).where(Tile.role == "pool")


def request(db: Session, *, project: Project) -> None:
    """After a change of model or settings. The caller holds the project's lock."""
    if is_due(db, project=project, afresh=True):
        start(db, project=project)


def is_due(db: Session, *, project: Project, afresh: bool = False) -> bool:
    """`afresh` neither rests nor minds an earlier failure. It may read every label."""
    if project.review_share == 0 or live_model(db, project_id=project.id) is None:
        return False
    job = _job(db, project)
    if job and job.finished_at is None:
        return False
    if job and job.finished_at and not afresh and (job.state in STOPPED or job.finished_at > now() - REST):
        return False
    return bool(db.scalar(select(uncompared(project.id).exists())))


def start(db: Session, *, project: Project) -> None:
    """Unless it is under way. The caller holds the project's lock."""
    if (job := _job(db, project)) is None:
        enqueue(db, project_id=project.id, kind="compare", subject="labels to review", arguments={})
    elif job.finished_at:
        run_again(db, job)


def last_compared(db: Session, *, project: Project) -> datetime | None:
    job = _job(db, project)
    return job.finished_at if job else None


def _job(db: Session, project: Project) -> Job | None:
    """One job runs again and again, so that it does not bury the project's others."""
    return db.scalar(select(Job).filter_by(project_id=project.id, kind="compare"))
