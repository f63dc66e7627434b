"""A worker's hold on a job: claiming it, keeping it, and losing it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, case, exists, or_, select, true, update
from sqlalchemy.orm import Session, aliased

from tilewise.database import now
from tilewise.jobs.queueing import finish, requeue
from tilewise.jobs.tables import ACTIVE, CAN_WAIT, QUEUE_OF, Job
from tilewise.jobs.terms import JobKind, Queue

MAX_FAILURES = 3

_TURNS = {kind: turn for turn, kind in enumerate(CAN_WAIT, start=1)}


class SupersededError(Exception):
    """The job was cancelled or given to another attempt, so this one must stop and store nothing."""


@dataclass(frozen=True)
class Attempt:
    job_id: int
    number: int
    project_id: int
    kind: JobKind
    arguments: dict[str, Any]

    @classmethod
    def latest(cls, job: Job) -> "Attempt":
        return cls(job.id, job.attempt, job.project_id, job.kind, job.arguments)

    @property
    def holds_its_job(self) -> ColumnElement[bool]:
        return and_(Job.id == self.job_id, Job.attempt == self.number, Job.state == "running")


def in_queue(queue: Queue) -> ColumnElement[bool]:
    return Job.kind.in_([kind for kind, its_queue in QUEUE_OF.items() if its_queue == queue])


def claimable(queue: Queue) -> ColumnElement[bool]:
    # An import waits for the scenes that were added before it, and for earlier imports that it may correct.
    other = aliased(Job)
    earlier_data_job = exists().where(
        other.state.in_(ACTIVE),
        other.project_id == Job.project_id,
        other.kind.in_(["ingest", "import"]),
        other.id < Job.id,
    )
    return and_(
        Job.state == "queued",
        in_queue(queue),
        or_(Job.not_before.is_(None), Job.not_before <= now()),
        or_(Job.kind != "import", ~earlier_data_job),
    )


def claim(db: Session, *, queue: Queue, before: JobKind | None = None) -> Attempt | None:
    """With `before`, only a job that one of that kind gives way to."""
    turn = case(_TURNS, value=Job.kind, else_=0)
    waiting = select(Job).where(claimable(queue), turn < _TURNS[before] if before else true())
    # Scans take turns, as one may never end while models keep coming.
    oldest = waiting.order_by(
        turn, case({"scan": Job.started_at}, value=Job.kind).nulls_first(), Job.id
    ).limit(1)
    job = db.scalar(oldest.with_for_update(skip_locked=True, key_share=True))
    if job is None:
        return None
    job.state, job.attempt, job.started_at = "running", job.attempt + 1, now()
    return Attempt.latest(job)


def heartbeat(db: Session, *, attempt: Attempt, stage: str, progress: float) -> bool:
    """Whether the attempt still holds its job."""
    beat = (
        update(Job)
        .where(attempt.holds_its_job)
        .values(heartbeats=Job.heartbeats + 1, stage=stage, progress=progress)
    )
    return db.scalar(beat.returning(Job.id)) is not None


def hold(db: Session, *, attempt: Attempt) -> Job:
    """Lock the job for the rest of the transaction. Everything that an attempt stores comes after this."""
    job = db.scalar(select(Job).where(attempt.holds_its_job).with_for_update())
    if job is None:
        raise SupersededError
    return job


def succeed(job: Job, *, summary: str, **details: Any) -> None:
    job.result, job.error, job.stage, job.progress = {"summary": summary, **details}, None, "", 1.0
    finish(job, "succeeded")


def fail(
    db: Session, job: Job, *, error: str, may_pass: bool, counts: bool = True, rest: timedelta = timedelta()
) -> None:
    """A failure that may pass is tried again after its rest: a few times, or until it passes."""
    job.not_before = now() + rest if rest else None
    job.failures, job.error = job.failures + counts, error.replace("\0", "")[:2000]
    if may_pass and job.failures < MAX_FAILURES:
        requeue(db, job)
    else:
        finish(job, "failed")
