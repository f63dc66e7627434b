"""Tiles that wait for a reviewer, or for their analyst, because of something that happened to them."""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, delete, exists, or_, select
from sqlalchemy.orm import Session, aliased

from tilewise.accounts.tables import User
from tilewise.database import now
from tilewise.imagery.tables import Tile
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.tables import Label
from tilewise.projects.tables import Member
from tilewise.review.tables import Referral, Review
from tilewise.review.terms import Cause
from tilewise.rounds.queue import HAS_LABEL, UNLEASED

KEPT_FOR_AUTHOR = timedelta(days=3)


def refer(db: Session, *, tile: Tile, cause: Cause, rival: Label | None = None) -> None:
    db.add(Referral(project_id=tile.project_id, tile_id=tile.id, cause=cause, rival=rival))


def settle(db: Session, *, tile: Tile, rival: Label | None = None) -> None:
    """The tile's label has been dealt with, and so has this rival. Other rivals still wait."""
    settled = or_(Referral.rival_id.is_(None), Referral.rival_id == (rival.id if rival else None))
    db.execute(delete(Referral).where(Referral.tile_id == tile.id, settled))


def is_referred(tile_id: Any) -> ColumnElement[bool]:
    return exists().where(Referral.tile_id == tile_id)


def has_labelled(user_id: int) -> ColumnElement[bool]:
    """Of a tile, at any time. What someone has only imported is not their work."""
    own = aliased(Label)
    return exists().where(own.tile_id == Tile.id, own.user_id == user_id, own.source != "import")


def sent_back(project_id: Any) -> Select[int]:
    """The ids of such tiles, unless they are leased."""
    waiting = select(Tile.id).join(Referral).where(Referral.project_id == project_id)
    return waiting.where(Referral.cause == "sent_back", HAS_LABEL, UNLEASED)


def sent_back_to(project_id: int, user_id: int) -> Select[int]:
    """Their own, and any whose analyst has left the project or has stayed away for some days."""
    is_member = exists().where(Member.project_id == project_id, Member.user_id == User.id)
    still_here = exists().where(User.id == Label.user_id, ~User.disabled, or_(User.is_admin, is_member))
    kept = and_(Label.source != "import", still_here, Referral.created_at > now() - KEPT_FOR_AUTHOR)
    theirs = or_(Label.user_id == user_id, ~kept)
    return sent_back(project_id).join(Label, IS_CURRENT).where(theirs).order_by(Referral.id)


def last_sending_back(db: Session, *, tile: Tile) -> Review | None:
    sent = select(Review).filter_by(tile_id=tile.id, verdict="sent_back", applied=True)
    return db.scalar(sent.order_by(Review.id.desc()).limit(1))
