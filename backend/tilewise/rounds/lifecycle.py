"""Opening and closing rounds. The caller holds the project's lock."""

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from tilewise.database import now
from tilewise.projects.lifecycle import request_training
from tilewise.projects.tables import Project
from tilewise.rounds.tables import Round

_OPEN = select(Round).filter_by(project_id=bindparam("project_id"), closed_at=None)


def current_round(db: Session, *, project_id: int) -> Round | None:
    """Asked for once while it stays open: under the lock, as in a snapshot, nobody else can close it."""
    known: dict[int, Round | None] = db.info.setdefault("open_rounds", {})
    if (latest := known.get(project_id)) is None or latest.closed_at:
        known[project_id] = db.scalar(_OPEN, {"project_id": project_id})
    return known[project_id]


def open_round(db: Session, *, project: Project, size: int) -> Round:
    db.flush()  # the last round must be closed before the next is inserted
    last_number = db.scalar(select(func.max(Round.number)).filter_by(project_id=project.id)) or 0
    opened = Round(project_id=project.id, number=last_number + 1, size=size)
    db.add(opened)
    db.flush()
    return opened


def close_round(*, project: Project, round: Round) -> None:
    """Closing a closed round does nothing."""
    if round.closed_at is None:
        round.closed_at = now()
        request_training(project, trigger=f"round {round.number}")


def awaiting_training(db: Session, *, project_id: int) -> list[int]:
    closed = select(Round.id).filter_by(project_id=project_id, training_job_id=None)
    return list(db.scalars(closed.where(Round.closed_at.is_not(None))))
