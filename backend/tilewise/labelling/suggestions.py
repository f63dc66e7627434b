"""Machine-made labels. They train, spend no budget, yield to any other label, and never evaluate."""

from collections.abc import Mapping
from uuid import uuid4

from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError, InvalidInputError
from tilewise.imagery.tables import Tile
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.tables import Job
from tilewise.labelling.labels import record
from tilewise.labelling.schemas import SuggestionsIn
from tilewise.labelling.tables import Label
from tilewise.projects.lifecycle import request_training
from tilewise.projects.tables import Project
from tilewise.rounds import queue
from tilewise.rounds.tables import QueueEntry


def request(db: Session, *, project: Project, request: SuggestionsIn) -> Job:
    if project.kind != "change":
        raise InvalidInputError("Labels are suggested by comparing two dates, so only in a change project.")
    next_up = (
        queue.unleased_entries(project.id).order_by(QueueEntry.position).limit(request.count or project.batch)
    )
    tile_ids = [entry.tile_id for entry in db.scalars(next_up)]
    if not tile_ids:
        raise ConflictError("The queue is empty. Ask again when the next round has been chosen.")
    arguments = {"tiles": tile_ids, **request.model_dump(exclude={"count"})}
    return enqueue(
        db, project_id=project.id, kind="suggest", subject=f"{len(tile_ids)} tiles", arguments=arguments
    )


def store(db: Session, *, project: Project, changed: Mapping[int, bool]) -> int:
    """Takes answers by tile id. Returns how many tiles still needed one."""
    waiting = db.scalars(select(Tile).where(Tile.id.in_(changed), queue.needs_label(project.id))).all()
    for tile in waiting:
        answer = "changed" if changed[tile.id] else "unchanged"
        label = Label(client_id=uuid4(), source="machine", answer=answer, classes=project.classes, based_on=0)
        record(db, tile=tile, label=label, current=None)
    queue.withdraw_unwanted(db, project_id=project.id)
    request_training(project, trigger="suggestions")
    return len(waiting)
