"""The share of labels to review, most doubted first.

Counting and ordering it reads every label, so that is done before the project's lock is taken. Under the
lock, only the few tiles that it found are checked again.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import BigInteger, ColumnElement, Select, and_, cast, distinct, exists, func, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Tile
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.tables import Label
from tilewise.projects.tables import Project
from tilewise.review.referrals import has_labelled, is_referred
from tilewise.review.tables import Disagreement, Review
from tilewise.rounds.queue import IN_USE, UNLEASED
from tilewise.rounds.tables import Lease

UNDECIDED = 0.5
"""A label that no model has looked at comes after those that one doubts, and before those that it shares."""
SHORTLIST = 128
"""Free tiles: enough for several reviewers who ask at once."""

# Knuth's multiplicative hash: an order that is fixed, yet follows neither analyst nor time.
_SHUFFLED = cast(Label.id, BigInteger) * 2654435761 % 2**32
_ANSWERED = and_(IN_USE, Tile.state == "labelled")
# A conflict or a disagreement is no part of the share, nor is a verdict that came too late.
_COUNTS = and_(Review.rival_id.is_(None), Review.applied)


@dataclass(frozen=True)
class Shortlist:
    """The share as it stood for one reviewer, a moment ago."""

    project_id: int
    left: int
    last_review_id: int
    tile_ids: Sequence[int]

    def left_now(self, db: Session) -> int:
        own = func.count(distinct(Review.tile_id)).filter(Review.project_id == self.project_id, _COUNTS)
        return max(0, self.left - db.execute(select(own).where(Review.id > self.last_review_id)).scalar_one())

    def next_tiles(self, db: Session, *, user_id: int, count: int) -> list[int]:
        """The caller holds the project's lock."""
        if not self.tile_ids:
            return []
        owed = self.left_now(db) - _leased(db, self.project_id, ~is_referred(Lease.tile_id))
        free = set(db.scalars(_for_reviewer(user_id, Tile.id.in_(self.tile_ids)).where(UNLEASED)))
        return [tile_id for tile_id in self.tile_ids if tile_id in free][: max(0, min(owed, count))]


def shortlist(db: Session, *, project: Project, user_id: int) -> Shortlist:
    """Takes a snapshot. It lists leased tiles too, since their leases may have run out."""
    owed, tile_ids = left(db, project=project), []
    if owed:
        theirs = _for_reviewer(user_id, Tile.project_id == project.id).outerjoin(Disagreement)
        best = theirs.order_by(func.coalesce(Disagreement.score, UNDECIDED).desc(), _SHUFFLED)
        tile_ids = list(db.scalars(best.limit(SHORTLIST + _leased(db, project.id))))
    return Shortlist(project.id, owed, db.scalar(select(func.max(Review.id))) or 0, tile_ids)


def left(db: Session, *, project: Project) -> int:
    """A tile counts towards the share once."""
    if project.review_share == 0:
        return 0
    own = Tile.project_id == project.id
    by_people = select(func.count()).select_from(Label).join(Tile, IS_CURRENT)
    labelled = db.execute(
        by_people.where(own, _ANSWERED, Label.source.in_(["analyst", "reviewer"]))
    ).scalar_one()
    done = select(func.count(distinct(Review.tile_id))).where(Review.project_id == project.id, _COUNTS)
    # Rounded first, since a tenth of 30 is a little over 3 in floating point.
    owed = math.ceil(round(project.review_share * labelled, 6)) - db.execute(done).scalar_one()
    available = unreviewed(own).with_only_columns(Tile.id).where(~is_referred(Tile.id)).limit(max(0, owed))
    return db.execute(select(func.count()).select_from(available.subquery())).scalar_one()


def unreviewed(tiles: ColumnElement[bool]) -> Select[Label]:
    """Analysts' current answers."""
    reviewed = exists().where(Review.label_id == Label.id)
    return select(Label).join(Tile, IS_CURRENT).where(tiles, _ANSWERED, Label.source == "analyst", ~reviewed)


def _for_reviewer(user_id: int, tiles: ColumnElement[bool]) -> Select[int]:
    return unreviewed(tiles).with_only_columns(Tile.id).where(~has_labelled(user_id), ~is_referred(Tile.id))


def _leased(db: Session, project_id: int, *conditions: ColumnElement[bool]) -> int:
    leases = select(func.count()).where(Lease.project_id == project_id, Lease.purpose == "review")
    return db.execute(leases.where(*conditions)).scalar_one()
