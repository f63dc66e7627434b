"""Storing a reviewer's verdict. Like a label, it needs no lease, and one that comes too late is kept."""

from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.audit import log
from tilewise.errors import ConflictError, ForbiddenError, NotFoundError
from tilewise.imagery.tables import Tile
from tilewise.labelling import labels
from tilewise.labelling.schemas import LabelIn
from tilewise.labelling.tables import Edit, Label
from tilewise.projects.lifecycle import get_owned
from tilewise.projects.tables import Project
from tilewise.review import referrals, rivals, submissions
from tilewise.review.schemas import ReviewIn
from tilewise.review.tables import Review
from tilewise.rounds import queue


def submit(db: Session, *, project: Project, user_id: int, request: ReviewIn) -> Review:
    stored = db.scalar(select(Review).filter_by(project_id=project.id, client_id=request.id))
    if stored and (stored.tile_id, stored.user_id, stored.verdict) == (
        request.tile_id,
        user_id,
        request.verdict,
    ):
        return stored
    if stored or labels.find(db, project_id=project.id, client_id=request.id):
        raise ConflictError(f"The id {request.id} belongs to something else. Make a new id for each review.")

    tile = get_owned(db, Tile, request.tile_id, project_id=project.id)
    judged = db.scalar(select(Label).filter_by(tile_id=tile.id, revision=request.based_on))
    if judged is None or judged.answer == "partial":
        raise NotFoundError(f"Tile {tile.id} has no label of revision {request.based_on} to review.")
    if request.verdict == "sent_back" and not tile.answered:
        raise ConflictError(f"Tile {tile.id} has no answer to send back. Label it instead.")
    rival = _rival(db, tile, request.rival) if request.rival else None
    if any(one and one.user_id == user_id and one.source != "import" for one in (judged, rival)):
        raise ForbiddenError("Nobody reviews their own label. Leave this one to another reviewer.")

    applied = request.based_on == tile.revision
    if applied:
        referrals.settle(db, tile=tile, rival=rival)
    if applied and request.verdict == "sent_back":
        referrals.refer(db, tile=tile, cause="sent_back")
    queue.give_back(db, tile_id=tile.id, user_id=user_id)
    if correction := _correction(db, project, tile, request, rival if applied else None):
        correction.user_id, correction.source = user_id, "reviewer"
        current = labels.current_label(db, tile=tile)
        submissions.store(db, project=project, tile=tile, label=correction, current=current)

    review = Review(**request.model_dump(include={"tile_id", "verdict", "comment", "seconds"}))
    review.project_id, review.client_id, review.user_id = project.id, request.id, user_id
    review.label, review.rival, review.correction, review.applied = judged, rival, correction, applied
    db.add(review)
    db.flush()
    _audit(db, project, review)
    return review


def _rival(db: Session, tile: Tile, client_id: UUID) -> Label:
    rival = labels.find(db, project_id=tile.project_id, client_id=client_id)
    is_kept = rival and (not rival.applied or any(edit.outcome == "conflict" for edit in rival.edits))
    if rival is None or rival.tile_id != tile.id or rival.answer == "partial" or not is_kept:
        raise NotFoundError(f"Tile {tile.id} has no conflict or second opinion {client_id}.")
    return rival


def _correction(
    db: Session, project: Project, tile: Tile, request: ReviewIn, rival: Label | None
) -> Label | None:
    about = request.model_dump(include={"id", "tile_id", "based_on", "seconds"})
    if request.correction:
        return labels.parse(
            db, project=project, tile=tile, request=LabelIn(**about, **dict(request.correction))
        )
    if request.verdict != "taken" or rival is None:
        return None
    answer = LabelIn(**about, answer=rival.answer, skip_reason=rival.skip_reason, classes=rival.classes)
    taken = labels.parse(db, project=project, tile=tile, request=answer)
    taken.edits = [Edit(**change._asdict()) for change in rivals.changes_to_take(db, tile=tile, rival=rival)]
    return taken


def _audit(db: Session, project: Project, review: Review) -> None:
    old = submissions.summary(review.label)
    new = {"verdict": review.verdict.replace("_", " ") + ("" if review.applied else ", too late")}
    new |= {"comment": review.comment} if review.comment else {}
    new |= submissions.summary(review.correction) if review.correction else {}
    log.record(
        db,
        "submit_review",
        f"tile {review.tile_id}",
        user_id=review.user_id,
        project=project,
        old=old,
        new=new,
    )
