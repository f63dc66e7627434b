"""Putting jobs in the queue and taking them out, as part of the transaction that causes it."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.database import now
from tilewise.errors import ConflictError
from tilewise.jobs.tables import ACTIVE, QUEUE_OF, STOPPED, Job
from tilewise.jobs.terms import JobKind, JobState, Queue


def enqueue(db: Session, *, project_id: int, kind: JobKind, subject: str, arguments: dict[str, Any]) -> Job:
    job = Job(project_id=project_id, kind=kind, subject=subject, arguments=arguments)
    db.add(job)
    requeue(db, job)
    db.flush()
    return job


def requeue(db: Session, job: Job) -> None:
    job.state, job.stage, job.progress, job.finished_at = "queued", "", 0.0, None
    queues_to_wake(db).append(QUEUE_OF[job.kind])


def run_again(db: Session, job: Job) -> None:
    """A job that has ended begins as a new one would, and its wait is counted from now."""
    job.failures, job.not_before, job.created_at = 0, None, now()
    requeue(db, job)


def finish(job: Job, state: JobState) -> None:
    job.state, job.finished_at = state, now()


def queues_to_wake(db: Session) -> list[Queue]:
    queues: list[Queue] = db.info.setdefault("queues_to_wake", [])
    return queues


def active_job(db: Session, *, project_id: int, kind: JobKind) -> Job | None:
    """Locked, so that no worker claims it meanwhile."""
    return db.scalar(
        select(Job).filter_by(project_id=project_id, kind=kind).where(Job.state.in_(ACTIVE)).with_for_update()
    )


def retry(db: Session, *, job: Job) -> None:
    if job.state not in STOPPED:
        raise ConflictError(f"Job {job.id} is {job.state}. Only a failed or cancelled job can be retried.")
    if job.kind in ("train", "rank", "sample") and (
        other := active_job(db, project_id=job.project_id, kind=job.kind)
    ):
        raise ConflictError(f"Job {other.id} is already doing this work.")
    job.error = None
    run_again(db, job)


def cancel(db: Session, *, job: Job) -> None:
    """A running attempt learns of it at its next heartbeat, and can no longer commit."""
    db.refresh(job, with_for_update=True)
    if job.state not in ACTIVE:
        raise ConflictError(f"Job {job.id} has already {job.state if job.state != 'cancelled' else 'ended'}.")
    finish(job, "cancelled")
