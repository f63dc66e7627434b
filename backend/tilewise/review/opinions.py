"""Blind second opinions. Each is a label that is kept beside the first, and never applied."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import shapely
from shapely import MultiPolygon
from sqlalchemy import Select, and_, exists, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Tile
from tilewise.labelling import objects
from tilewise.labelling.tables import Label
from tilewise.projects.tables import Project
from tilewise.review import referrals, rivals
from tilewise.review.agreement import Counts, Shape
from tilewise.review.tables import Review, SecondOpinion
from tilewise.rounds.queue import IN_USE, UNLEASED

STILL_ASKED = and_(SecondOpinion.second_id.is_(None), IN_USE, Tile.state == "labelled")


class _Remembered(NamedTuple):
    class_name: str
    outline: MultiPolygon
    is_box: bool


def consider(db: Session, *, project: Project, tile: Tile, label: Label) -> None:
    """After a tile's first answer. The choice owes nothing to the answer, so it gives none of it away."""
    if random.Random(f"{project.seed} second opinion {tile.id}").random() < project.second_opinion_share:
        first_objects = _remember(db, tile, label)
        db.add(
            SecondOpinion(project_id=project.id, tile_id=tile.id, first=label, first_objects=first_objects)
        )


def follow(db: Session, *, tile: Tile, label: Label) -> None:
    """An analyst who mends their own slip, before anyone has told them to, is judged by the new answer."""
    waiting = select(SecondOpinion).filter_by(tile_id=tile.id, second_id=None)
    if (asked := db.scalar(waiting)) and asked.first.user_id == label.user_id:
        asked.first, asked.first_objects = label, _remember(db, tile, label)


def wanted(project_id: Any) -> Select[SecondOpinion]:
    return select(SecondOpinion).filter_by(project_id=project_id).join(Tile).where(STILL_ASKED, UNLEASED)


def wanted_of(project_id: int, user_id: int) -> Select[SecondOpinion]:
    """Only of someone who has had nothing to do with the tile."""
    reviewed = exists().where(Review.tile_id == Tile.id, Review.user_id == user_id)
    return wanted(project_id).where(~referrals.has_labelled(user_id), ~reviewed).order_by(SecondOpinion.id)


def hand_out(asked: SecondOpinion, *, user_id: int) -> None:
    asked.handed_to = sorted({*asked.handed_to, user_id})


def handed_to(db: Session, *, tile: Tile, user_id: int) -> SecondOpinion | None:
    asked = db.scalar(select(SecondOpinion).filter_by(tile_id=tile.id))
    return asked if asked and user_id in asked.handed_to else None


def give(db: Session, *, asked: SecondOpinion, tile: Tile, label: Label, current: Label) -> None:
    """One that comes after another has been counted is only kept."""
    label.project_id, label.tile_id, label.second_opinion = tile.project_id, tile.id, True
    for edit in label.edits:
        edit.outcome = "kept"
    db.add(label)
    db.flush()
    if asked.second_id is not None:
        return
    asked.second_id = label.id
    if "skipped" in (label.answer, asked.first.answer):
        return
    first = [
        _Remembered(**one | {"outline": shapely.from_wkb(one["outline"])}) for one in asked.first_objects
    ]
    counts = _compare(tile, asked.first, first, label)
    asked.in_first, asked.in_second, asked.in_both = counts
    # If the first answer has been corrected since, it is the correction that a reviewer would weigh.
    if current.id != asked.first_id:
        counts = _compare(tile, current, objects.around(db, tile=tile, margin=0), label)
    if not counts.agreed:
        referrals.refer(db, tile=tile, cause="disagreement", rival=label)


def _remember(db: Session, tile: Tile, label: Label) -> list[dict[str, Any]]:
    drawn = objects.around(db, tile=tile, margin=0) if label.answer == "outlined" else []
    return [_Remembered(one.class_name, one.outline.wkb_hex, one.is_box)._asdict() for one in drawn]


def _compare(tile: Tile, label: Label, drawn: Sequence[Shape], opinion: Label) -> Counts:
    if opinion.answer != "outlined":
        first, second = label.answer == "changed", opinion.answer == "changed"
        return Counts(int(first), int(second), int(first and second))
    asked_of_both = set(label.classes) & set(opinion.classes)
    ours = [one for one in drawn if one.class_name in asked_of_both]
    theirs = [one for one in rivals.drawn_by(opinion) if one.class_name in asked_of_both]
    return rivals.match_in(tile, ours, theirs).counts
