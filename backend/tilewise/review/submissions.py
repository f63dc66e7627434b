"""Taking in a person's label, and sending it on to whoever should see it next."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from tilewise.audit import log
from tilewise.imagery.tables import Tile
from tilewise.labelling import labels, objects
from tilewise.labelling.precedence import source_of
from tilewise.labelling.schemas import LabelIn
from tilewise.labelling.tables import Label
from tilewise.models.registry import live_model
from tilewise.projects.lifecycle import get_owned
from tilewise.projects.tables import Project
from tilewise.projects.terms import Role
from tilewise.review import opinions, referrals
from tilewise.review.tables import Review
from tilewise.rounds import queue


def submit(db: Session, *, project: Project, user_id: int, role: Role, request: LabelIn) -> Label:
    """Needs no lease and no budget: those limit what is handed out, never what is saved."""
    if stored := labels.already_stored(db, project=project, user_id=user_id, request=request):
        return stored
    tile = get_owned(db, Tile, request.tile_id, project_id=project.id)
    current = labels.current_label(db, tile=tile)
    label = labels.parse(db, project=project, tile=tile, request=request)
    label.user_id, label.source = user_id, source_of(role, user_id, current)

    if current and request.based_on == 0 and (asked := opinions.handed_to(db, tile=tile, user_id=user_id)):
        label.source = "analyst"
        opinions.give(db, asked=asked, tile=tile, label=label, current=current)
        queue.give_back(db, tile_id=tile.id, user_id=user_id)
        return label

    replaces = current if tile.answered else None
    store(db, project=project, tile=tile, label=label, current=current)
    if current and label.conflict != "stale":
        referrals.settle(db, tile=tile)
    if replaces and label.applied:
        _after_revision(db, project, tile, label, replaces)
    elif not replaces and label.answer != "skipped":
        opinions.consider(db, project=project, tile=tile, label=label)
    return label


def store(db: Session, *, project: Project, tile: Tile, label: Label, current: Label | None) -> None:
    """Whatever part of it cannot apply goes to review."""
    corrects = tile.answered
    labels.store(db, project=project, tile=tile, label=label, current=current)
    if _is_rival(db, tile, label, current):
        referrals.refer(db, tile=tile, cause="conflict", rival=label)
    if corrects and label.applied and live_model(db, project_id=project.id):
        project.corrected = True


def summary(label: Label) -> log.Values:
    """For the audit log. The labels themselves hold the outlines."""
    edits = {"edits": len(label.edits)} if label.answer == "outlined" else {}
    return {"answer": label.answer, "revision": label.revision, **edits}


def _is_rival(db: Session, tile: Tile, label: Label, current: Label | None) -> bool:
    if label.applied or current is None:
        return any(edit.outcome == "conflict" for edit in label.edits)
    if label.answer == current.answer == "outlined":
        return bool(label.edits or objects.around(db, tile=tile, margin=0))
    return label.answer != current.answer


def _after_revision(db: Session, project: Project, tile: Tile, label: Label, replaced: Label) -> None:
    by_another = label.user_id != replaced.user_id
    if by_another:
        old, new = summary(replaced), summary(label)
        log.record(
            db, "submit_label", f"tile {tile.id}", user_id=label.user_id, project=project, old=old, new=new
        )
    if label.source == "reviewer" and by_another:
        review = Review(
            project_id=project.id,
            tile_id=tile.id,
            verdict="corrected",
            applied=True,
            client_id=label.client_id,
            user_id=label.user_id,
            seconds=label.seconds,
            label=replaced,
            correction=label,
        )
        db.add(review)
    elif db.scalar(select(exists().where(Review.tile_id == tile.id, Review.user_id != label.user_id))):
        referrals.refer(db, tile=tile, cause="revised")
    elif label.source == "analyst":
        opinions.follow(db, tile=tile, label=label)
