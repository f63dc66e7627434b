"""The share of labels to review, most doubted first.

Ordering it reads every label, so that is done before the project's lock is taken. Under the
lock, only the few tiles that it found are checked again.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import BigInteger, ColumnElement, Select, and_, cast, distinct, exists, func, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Tile
from tilewise.labelling import tally
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.tables import Label
from tilewise.projects.tables import Project
from tilewise.review.referrals import has_labelled, is_referred
from tilewise.review.tables import Disagreement, Referral, Review
from tilewise.rounds.queue import IN_USE, UNLEASED
from tilewise.rounds.tables import Lease

UNDECIDED = 0.5
"""A label that no model has looked at comes after those that one doubts, and before those that it shares."""
SHORTLIST = 128
"""Free tiles: enough for several reviewers who ask at once."""

# Knuth's multiplicative hash: an order that is fixed, yet follows neither analyst nor time.
_SHUFFLED = cast(Label.id, BigInteger) * 2654435761 % 2**32
_ANSWERED = and_(IN_USE, Tile.state == "labelled")
_UNREVIEWED = ~exists().where(Review.label_id == Label.id)
# A conflict or a disagreement is no part of the share, nor is a verdict that came too late.
_COUNTS = and_(Review.rival_id.is_(None), Review.applied)


@dataclass(frozen=True)
class Shortlist:
    """The share as it stood for one reviewer, a moment ago."""

    project_id: int
    left: int
    last_review_id: int
    tile_ids: Sequence[int]

    def is_ample(self, db: Session) -> bool:
        """Whether most of a whole shortlist is still owed and free, so that a new one can wait."""
        free = unreviewed(Tile.id.in_(self.tile_ids)).where(UNLEASED).with_only_columns(func.count())
        return min(self.left_now(db), db.execute(free).scalar_one()) > SHORTLIST // 2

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
        wanted = SHORTLIST + _leased(db, project.id)
        tile_ids = list(islice(_most_doubted(db, project.id, user_id), wanted))
    return Shortlist(project.id, owed, db.scalar(select(func.max(Review.id))) or 0, tile_ids)


def left(db: Session, *, project: Project) -> int:
    """A tile counts towards the share once."""
    if project.review_share == 0:
        return 0
    counts = tally.counts(db, project=project)
    verdicts = select(func.count(distinct(Review.tile_id)).filter(_COUNTS), func.count())
    done, reviews = db.execute(verdicts.where(Review.project_id == project.id)).one()
    # Rounded first, since a tenth of 30 is a little over 3 in floating point.
    share = math.ceil(round(project.review_share * (counts["by_analysts"] + counts["by_reviewers"]), 6))
    owed = max(0, share - done)
    referrals = db.execute(select(func.count()).where(Referral.project_id == project.id)).scalar_one()
    if owed <= counts["by_analysts"] - reviews - referrals:
        return owed
    available = unreviewed(Tile.project_id == project.id).with_only_columns(Tile.id)
    available = available.where(~is_referred(Tile.id)).limit(owed)
    return db.execute(select(func.count()).select_from(available.subquery())).scalar_one()


def unreviewed(*among: ColumnElement[bool]) -> Select[Label]:
    """Analysts' current answers."""
    return (
        select(Label).join(Tile, IS_CURRENT).where(*among, _ANSWERED, Label.source == "analyst", _UNREVIEWED)
    )


def _most_doubted(db: Session, project_id: int, user_id: int) -> Iterator[int]:
    """Tiles. Labels are ordered on what they say themselves, and then only the first are checked."""
    answers = select(Label.id).filter_by(project_id=project_id, source="analyst").outerjoin(Disagreement)
    answers = answers.where(Label.user_id != user_id, Label.answer != "skipped", _UNREVIEWED)
    best = answers.order_by(func.coalesce(Disagreement.score, UNDECIDED).desc(), _SHUFFLED)
    with db.connection().execute(best) as ordered:
        for ids in ordered.scalars().partitions(2 * SHORTLIST):
            free = _for_reviewer(user_id, Label.id.in_(ids)).add_columns(Label.id)
            tile_of = {label_id: tile_id for tile_id, label_id in db.execute(free)}
            yield from (tile_of[label_id] for label_id in ids if label_id in tile_of)


def _for_reviewer(user_id: int, among: ColumnElement[bool]) -> Select[int]:
    return unreviewed(among).with_only_columns(Tile.id).where(~has_labelled(user_id), ~is_referred(Tile.id))


def _leased(db: Session, project_id: int, *conditions: ColumnElement[bool]) -> int:
    leases = select(func.count()).where(Lease.project_id == project_id, Lease.purpose == "review")
    return db.execute(leases.where(*conditions)).scalar_one()
