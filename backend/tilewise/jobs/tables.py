from datetime import datetime
from typing import Any

from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, mapped_column

from tilewise.database import Base, now
from tilewise.jobs.terms import JobKind, JobState, Queue
from tilewise.projects.tables import ProjectRow

ACTIVE: tuple[JobState, ...] = ("queued", "running")
STOPPED: tuple[JobState, ...] = ("failed", "cancelled")
QUEUE_OF: dict[JobKind, Queue] = {
    "collect": "data",
    "ingest": "data",
    "import": "data",
    "export": "data",
    "suggest": "data",
    "train": "model",
    "rank": "model",
    "scan": "model",
    "sample": "model",
    "adopt": "model",
    "preview": "model",
    "predict": "model",
    "report": "model",
    "compare": "model",
}
MOVES_THE_LOOP: tuple[JobKind, ...] = ("train", "rank", "scan", "sample")
CAN_WAIT: tuple[JobKind, ...] = ("preview", "report", "compare", "predict", "scan")
"""No analyst's next tile depends on these. Each gives way to those before it, and to all other kinds."""

_ACTIVE_MODEL_WORK = text("kind IN ('train', 'rank') AND state IN ('queued', 'running')")


class Job(ProjectRow):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "state", "project_id", "kind"),
        Index(None, "project_id", "kind", "id"),
        Index(
            "uq_jobs_one_of_each_model_job",
            "project_id",
            "kind",
            unique=True,
            sqlite_where=_ACTIVE_MODEL_WORK,
            postgresql_where=_ACTIVE_MODEL_WORK,
        ),
    )

    kind: Mapped[JobKind]
    subject: Mapped[str]
    arguments: Mapped[dict[str, Any]]
    state: Mapped[JobState] = mapped_column(default="queued")
    # Rises with each claim, and fences earlier attempts off.
    attempt: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    # A count, not a time, so that neither a sleep nor a host's wrong clock looks like silence.
    heartbeats: Mapped[int] = mapped_column(default=0)
    stage: Mapped[str] = mapped_column(default="")
    progress: Mapped[float] = mapped_column(default=0.0)
    error: Mapped[str | None]
    result: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    # After a failure, until when it rests.
    not_before: Mapped[datetime | None]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    @property
    def title(self) -> str:
        return f"job {self.id} ({self.kind}: {self.subject})"


class WorkerSeen(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    queues: Mapped[list[str]]
    device: Mapped[str | None]
    seen_at: Mapped[datetime]
