"""The review queue: the tiles that were referred, then the share of labels, most doubted first."""

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session, aliased

from tilewise.accounts.tables import User
from tilewise.imagery.tables import Tile
from tilewise.labelling.labels import current_label
from tilewise.labelling.tables import Label
from tilewise.review import rivals
from tilewise.review.referrals import has_labelled
from tilewise.review.schemas import CaseOut, Drawn, RivalEdit, RivalOut
from tilewise.review.share import Shortlist
from tilewise.review.tables import Disagreement, Referral
from tilewise.review.terms import Cause
from tilewise.rounds.queue import HAS_LABEL, UNLEASED

_REASONS: dict[Cause | None, str] = {
    None: "It was drawn at random from the labels that no model has looked at.",
    "conflict": "Two people changed this at once, or one was outranked. The other answer was kept.",
    "disagreement": "A blind second opinion differs from this label.",
    "revised": "It was answered again after a review.",
}


def next_tiles(db: Session, *, share: Shortlist, user_id: int, count: int) -> list[int]:
    """Never one that the reviewer has labelled, or that anyone holds."""
    tiles = list(db.scalars(_referred(share.project_id).where(UNLEASED, ~has_labelled(user_id)).limit(count)))
    return tiles + share.next_tiles(db, user_id=user_id, count=count - len(tiles))


def any_waiting(db: Session, *, share: Shortlist) -> bool:
    return bool(db.scalar(_referred(share.project_id).limit(1)) or share.left_now(db))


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
    referred = select(Tile.id).join(Referral).where(Referral.project_id == project_id, HAS_LABEL, ~away)
    return referred.group_by(Tile.id).order_by(func.min(Referral.id))
