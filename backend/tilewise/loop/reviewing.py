"""Handing tiles to reviewers."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy.orm import Session

from tilewise.database import now
from tilewise.loop import leasing, views
from tilewise.loop.advance import advance
from tilewise.loop.schemas import QueueOut, Waiting
from tilewise.projects.tables import Project
from tilewise.review import cases, doubts, share
from tilewise.review.referrals import has_labelled
from tilewise.rounds.queue import recall_prefetched
from tilewise.rounds.tables import Lease


class Survey(NamedTuple):
    shortlist: share.Shortlist
    comparison_due: bool


class Surveyor:
    """Does all the work that grows with the project. It needs no lock, so no analyst waits for it.

    A shortlist is checked again under the lock, so an ample one serves a reviewer's next verdicts too.
    """

    def __init__(self) -> None:
        self._latest: dict[tuple[int, int], tuple[object, datetime, share.Shortlist]] = {}

    def survey(self, db: Session, *, project: Project, user_id: int) -> Survey:
        # A new share or new doubts call for another order at once.
        basis = (project.review_share, doubts.last_compared(db, project=project))
        if latest := self._latest.get((project.id, user_id)):
            its_basis, taken_at, shortlist = latest
            if its_basis == basis and taken_at > now() - doubts.REST and shortlist.is_ample(db):
                return Survey(shortlist, comparison_due=False)
        shortlist = share.shortlist(db, project=project, user_id=user_id)
        self._latest[project.id, user_id] = basis, now(), shortlist
        return Survey(shortlist, doubts.is_due(db, project=project))


def top_up(
    db: Session,
    *,
    project: Project,
    user_id: int,
    found: Survey,
    count: int,
    active: int = 1,
    lifetime: timedelta,
) -> QueueOut:
    """Advance the project, then lease tiles until the reviewer holds `count`, as far as there are any.

    The caller holds the project's lock, so no two get the same.
    """
    advance(db, project)
    if found.comparison_due:
        doubts.start(db, project=project)
    held = leasing.held_by(db, project=project, user_id=user_id, reviewing=True)
    tiles = (
        cases.next_tiles(db, share=found.shortlist, user_id=user_id, count=count - len(held))
        if len(held) < count
        else []
    )
    if not held and not tiles:
        anothers = (Lease.purpose == "review") & Lease.tile.has(~has_labelled(user_id))
        tiles = [old.tile_id for old in recall_prefetched(db, project_id=project.id, count=1, among=anothers)]
    offers = [Lease(tile_id=tile_id, purpose="review", reason="") for tile_id in tiles]
    held = leasing.grant(db, held, offers, project=project, user_id=user_id, active=active, lifetime=lifetime)
    return QueueOut(
        leases=views.of_leases(db, project=project, leases=held, blind_for=None),
        round=None,
        waiting=None if held else Waiting(state="reviewed", message=_why_none(db, project, found)),
    )


def _why_none(db: Session, project: Project, found: Survey) -> str:
    if cases.any_waiting(db, share=found.shortlist):
        return "What waits for review is with someone else, or is your own work and needs another reviewer."
    if project.review_share == 0:
        return "No conflict or disagreement waits. An admin can also choose a share of labels to review."
    return f"The share of {100 * project.review_share:g}% is reviewed. More will come as analysts label."
