"""Asking for an import, and storing the labels that it plans."""

from collections.abc import Sequence
from uuid import uuid4

from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.exchange.planning import Planned
from tilewise.exchange.schemas import ImportIn
from tilewise.imagery import uploads
from tilewise.imagery.tables import Tile
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.tables import Job
from tilewise.labelling import labels
from tilewise.labelling.batches import ImportedBatch
from tilewise.labelling.tables import Edit, Label
from tilewise.projects.lifecycle import request_training
from tilewise.projects.tables import Project
from tilewise.rounds.queue import withdraw_unwanted


def request(db: Session, *, project: Project, user_id: int | None, request: ImportIn) -> Job:
    for name in request.categories.values():
        labels.check_class(project, name)
    files = uploads.get_uploads(db, project_id=project.id, ids=request.uploads)
    subject = files[0].name if len(files) == 1 else f"{len(files)} files"
    subject += " (dry run)" if request.dry_run else ""
    arguments = {"request": request.model_dump(), "user_id": user_id}
    job = enqueue(db, project_id=project.id, kind="import", subject=subject, arguments=arguments)
    if not request.dry_run:
        uploads.give_to(job, files)
    return job


def apply(
    db: Session, *, project: Project, scene_id: int, user_id: int | None, planned: Sequence[Planned]
) -> None:
    """The caller holds the project's lock. An analyst who was quicker than the plan still outranks it."""
    rows = select(Tile, Label).outerjoin(Label, labels.IS_CURRENT)
    rows = rows.where(Tile.id.in_([one.tile_id for one in planned]))
    standing = {tile.id: (tile, current) for tile, current in db.execute(rows)}
    batch = ImportedBatch(db, scene_id, [change for one in planned for change in one.changes])
    for one in planned:
        tile, current = standing[one.tile_id]
        label = Label(client_id=uuid4(), user_id=user_id, source="import", based_on=tile.revision)
        label.answer, label.classes = one.answer, one.classes
        label.edits = [Edit(**change._asdict()) for change in one.changes if not batch.is_plain(change)]
        labels.record(db, tile=tile, label=label, current=current)
        if one.takes_back and label.applied:
            label.revision = tile.revision = tile.revision + 1
            tile.state, tile.answered, project.ranking_stale = "unlabelled", False, True
        batch.add(label, one.changes)
    batch.store()
    withdraw_unwanted(db, project_id=project.id)
    if any(one.takes_back or standing[one.tile_id][0].state == "labelled" for one in planned):
        request_training(project, trigger="import")
