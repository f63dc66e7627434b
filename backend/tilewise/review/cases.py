"""The review queue: the tiles that were referred, then the share of labels, most doubted first."""

import math
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Select, and_, cast, distinct, exists, func, select
from sqlalchemy.orm import Session, aliased

from tilewise.accounts.tables import User
from tilewise.imagery.tables import Tile
from tilewise.labelling.labels import IS_CURRENT, current_label
from tilewise.labelling.tables import Label
from tilewise.projects.tables import Project
from tilewise.review import rivals
from tilewise.review.referrals import has_labelled
from tilewise.review.schemas import CaseOut, Drawn, RivalEdit, RivalOut
from tilewise.review.tables import Disagreement, Referral, Review
from tilewise.review.terms import Cause
from tilewise.rounds.queue import IN_USE, UNLEASED
from tilewise.rounds.tables import Lease

UNDECIDED = 0.5
"""A label that no model has looked at comes after those that one doubts, and before those that it shares."""

_REASONS: dict[Cause | None, str] = {
    None: "It was drawn at random from the labels that no model has looked at.",
    "conflict": "Two people changed this at once, or one was outranked. The other answer was kept.",
    "disagreement": "A blind second opinion differs from this label.",
    "revised": "It was answered again after a review.",
}
# Knuth's multiplicative hash: an order that is fixed, yet follows neither analyst nor time.
_SHUFFLED = cast(Label.id, BigInteger) * 2654435761 % 2**32


def next_tiles(db: Session, *, project: Project, user_id: int, count: int) -> list[int]:
    """Never one that the reviewer has labelled, or that anyone holds."""
    theirs = (UNLEASED, ~has_labelled(user_id))
    tiles = list(db.scalars(_referred(project.id).where(*theirs).limit(count)))
    if len(tiles) < count and (owed := share_left(db, project=project) - _share_leased(db, project)) > 0:
        doubt = func.coalesce(Disagreement.score, UNDECIDED)
        shared = unreviewed(project.id).outerjoin(Disagreement).where(*theirs, ~_is_referred(Tile.id))
        best = shared.with_only_columns(Tile.id).order_by(doubt.desc(), _SHUFFLED)
        tiles += db.scalars(best.limit(min(owed, count - len(tiles))))
    return tiles


def any_waiting(db: Session, *, project: Project) -> bool:
    return bool(db.scalar(_referred(project.id).limit(1)) or share_left(db, project=project))


def unreviewed(project_id: int) -> Select[Label]:
    """Analysts' current answers."""
    reviewed = exists().where(Review.label_id == Label.id)
    return (
        select(Label)
        .join(Tile, IS_CURRENT)
        .where(_answered(project_id), Label.source == "analyst", ~reviewed)
    )


def share_left(db: Session, *, project: Project) -> int:
    """A tile counts towards the share once, and not at all for a conflict or a disagreement."""
    if project.review_share == 0:
        return 0
    by_people = select(func.count()).select_from(Label).join(Tile, IS_CURRENT)
    by_people = by_people.where(_answered(project.id), Label.source.in_(["analyst", "reviewer"]))
    done = select(func.count(distinct(Review.tile_id))).filter_by(project_id=project.id, rival_id=None)
    left = unreviewed(project.id).with_only_columns(func.count()).where(~_is_referred(Tile.id))
    counts = (query.scalar_subquery() for query in (by_people, done, left))
    labelled, reviewed, available = list(db.execute(select(*counts)).one())
    # Rounded first, since a tenth of 30 is a little over 3 in floating point.
    return int(max(0, min(math.ceil(round(project.review_share * labelled, 6)) - reviewed, available)))


def describe(db: Session, *, tile: Tile) -> tuple[CaseOut, str]:
    """With the reason for it."""
    referral = db.scalar(select(Referral).filter_by(tile_id=tile.id).order_by(Referral.id).limit(1))
    label = current_label(db, tile=tile)
    doubt = db.get(Disagreement, label.id) if label and not referral else None
    case = CaseOut(
        cause=referral.cause if referral else None,
        user_name=_author(db, label) if label else None,
        rival=_describe_rival(db, tile, referral.rival) if referral and referral.rival else None,
    )
    return case, doubt.reason if doubt else _REASONS.get(case.cause, "It has just been sent back.")


def _describe_rival(db: Session, tile: Tile, rival: Label) -> RivalOut:
    changes = rivals.changes_to_take(db, tile=tile, rival=rival)
    return RivalOut(
        id=rival.client_id,
        user_name=_author(db, rival),
        answer=rival.answer,
        skip_reason=rival.skip_reason,
        objects=[
            Drawn.model_validate(one)
            for one in rivals.version_of(db, tile=tile, rival=rival, changes=changes)
        ],
        edits=[RivalEdit.model_validate(change) for change in changes],
    )


def _author(db: Session, label: Label) -> str | None:
    return db.get_one(User, label.user_id).name if label.user_id else None


def _referred(project_id: int) -> Select[int]:
    """Oldest first. One that is with its analyst waits until they have answered."""
    with_analyst = aliased(Referral)
    away = exists().where(with_analyst.tile_id == Tile.id, with_analyst.cause == "sent_back")
    referred = select(Tile.id).join(Referral).where(Referral.project_id == project_id, IN_USE, ~away)
    return referred.group_by(Tile.id).order_by(func.min(Referral.id))


def _answered(project_id: int) -> ColumnElement[bool]:
    return and_(Tile.project_id == project_id, IN_USE, Tile.state == "labelled")


def _is_referred(tile_id: Any) -> ColumnElement[bool]:
    return exists().where(Referral.tile_id == tile_id)


def _share_leased(db: Session, project: Project) -> int:
    leased = select(func.count()).where(Lease.project_id == project.id, Lease.purpose == "review")
    return db.execute(leased.where(~_is_referred(Lease.tile_id))).scalar_one()
