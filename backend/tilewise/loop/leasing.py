"""Handing tiles to analysts. The caller holds the project's lock, which is what keeps the sums true."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Boolean, Integer, and_, bindparam, delete, select, update
from sqlalchemy.orm import Session, joinedload

from tilewise.database import Database, now
from tilewise.imagery.tables import Tile
from tilewise.loop import policy, views
from tilewise.loop.advance import advance
from tilewise.loop.schemas import QueueOut, Waiting
from tilewise.projects.tables import Project
from tilewise.review import opinions, referrals
from tilewise.review.tables import SecondOpinion
from tilewise.rounds.queue import recall_prefetched, unleased_entries, unleased_sample
from tilewise.rounds.schemas import RoundOut
from tilewise.rounds.tables import Lease, QueueEntry

EVALUATION_REASON = "This tile measures the model, and spends no budget."
SENT_BACK_REASON = "A reviewer sent this label back. A new answer spends no budget."
OPINION_REASON = "A second opinion: answer from the imagery alone. It spends no budget."
LEASES_TO_AN_OPINION = 4
"""While the round has tiles to give. When it has none, second opinions fill the wait."""

# Labelling and reviewing are two queues, and one person may have both open.
_HELD = and_(
    Lease.project_id == bindparam("project"),
    Lease.user_id == bindparam("user"),
    (Lease.purpose == "review") == bindparam("reviewing", type_=Boolean),
)
_LIST_HELD = select(Lease).where(_HELD).options(joinedload(Lease.tile)).order_by(Lease.prefetched, Lease.id)
_EXTEND = (
    update(Lease).where(_HELD, Lease.expires_at >= bindparam("now")).values(expires_at=bindparam("until"))
)
_NEXT_RANKED = (
    unleased_entries(bindparam("project"))
    .with_only_columns(Tile, QueueEntry.reason)
    .join_from(QueueEntry, Tile)
    .order_by(QueueEntry.position)
    .limit(bindparam("count", type_=Integer))
)


class Holding(NamedTuple):
    """What an analyst holds. It is described once the lock has been let go, so that nobody waits for that."""

    project: Project
    user_id: int
    leases: list[Lease]
    round: RoundOut | None
    waiting: Waiting | None

    def describe(self, database: Database) -> QueueOut:
        with database.reading() as db:
            leases = views.of_leases(db, project=self.project, leases=self.leases, blind_for=self.user_id)
        return QueueOut(leases=leases, round=self.round, waiting=self.waiting)


def top_up(
    db: Session, *, project: Project, user_id: int, count: int, active: int = 1, lifetime: timedelta
) -> Holding:
    """Advance the project, then lease tiles until the analyst holds `count`, as far as the policy allows."""
    open_round, situation = advance(db, project)
    held = held_by(db, project=project, user_id=user_id, reviewing=False)
    missing = max(0, count - len(held))
    offers = _outside_the_round(db, project, user_id, situation, count=missing)
    asked: Sequence[SecondOpinion] = []
    if len(offers) < missing and project.second_opinion_share and situation.unleased_opinions:
        asked = db.scalars(opinions.wanted_of(project.id, user_id).limit(missing - len(offers))).all()
    opinions_held = sum(lease.purpose == "second_opinion" for lease in held)
    set_aside = min(len(asked), max(0, count // LEASES_TO_AN_OPINION - opinions_held))

    if (spendable := min(missing - len(offers) - set_aside, policy.leasable(situation))) > 0:
        ranked = db.execute(_NEXT_RANKED, {"project": project.id, "count": spendable})
        offers += [Lease(tile=tile, reason=reason, spends=True) for tile, reason in ranked]
    ran_out = sum(bool(offer.spends) for offer in offers) < spendable
    if missing and len(held) == opinions_held and not offers:
        recalled = recall_prefetched(db, project_id=project.id, count=1, among=Lease.purpose == "label")
        offers = [Lease(tile_id=old.tile_id, reason=old.reason, spends=old.spends) for old in recalled]
    for opinion in asked[: missing - len(offers)]:
        opinions.hand_out(opinion, user_id=user_id)
        offers.append(Lease(tile_id=opinion.tile_id, purpose="second_opinion", reason=OPINION_REASON))

    held = grant(db, held, offers, project=project, user_id=user_id, active=active, lifetime=lifetime)
    if ran_out:
        situation = advance(db, project).situation

    state = policy.state(situation)
    return Holding(
        project,
        user_id,
        leases=[lease for lease in held if lease.tile],  # which loads the tiles
        round=RoundOut.model_validate(open_round) if open_round else None,
        waiting=None if held else Waiting(state=state, message=policy.EXPLANATIONS[state]),
    )


def held_by(db: Session, *, project: Project, user_id: int, reviewing: bool) -> list[Lease]:
    return list(db.scalars(_LIST_HELD, _holder(project, user_id, reviewing=reviewing)))


def grant(
    db: Session,
    held: list[Lease],
    offers: list[Lease],
    *,
    project: Project,
    user_id: int,
    active: int,
    lifetime: timedelta,
) -> list[Lease]:
    """Returns all that the user then holds. The first `active` are on screen."""
    for lease in offers:
        lease.project_id, lease.user_id = project.id, user_id
        lease.prefetched, lease.expires_at = True, now() + lifetime
    db.add_all(offers)
    for lease in (held + offers)[:active]:
        if lease.prefetched:
            lease.prefetched, lease.expires_at = False, now() + lifetime
    db.flush()
    return held + offers


def renew(db: Session, *, project: Project, user_id: int, lease_id: int, lifetime: timedelta) -> bool:
    """The analyst is at work on this tile, so it can no longer go to another. False if it is too late."""
    own = select(Lease).filter_by(id=lease_id, project_id=project.id, user_id=user_id)
    lease = db.scalar(own.where(Lease.expires_at >= now()))
    if lease is None:
        return False
    lease.prefetched = False
    extend(db, project=project, user_id=user_id, reviewing=lease.purpose == "review", lifetime=lifetime)
    return True


def extend(db: Session, *, project: Project, user_id: int, reviewing: bool, lifetime: timedelta) -> None:
    """Work in one queue keeps nothing in the other, or an idle tab could hold up a round."""
    times = {"now": now(), "until": now() + lifetime}
    db.connection().execute(_EXTEND, _holder(project, user_id, reviewing=reviewing) | times)


def release(db: Session, *, project: Project, user_id: int, reviewing: bool) -> None:
    db.connection().execute(delete(Lease).where(_HELD), _holder(project, user_id, reviewing=reviewing))


def _holder(project: Project, user_id: int, *, reviewing: bool) -> dict[str, object]:
    return {"project": project.id, "user": user_id, "reviewing": reviewing}


def _outside_the_round(
    db: Session, project: Project, user_id: int, situation: policy.Situation, *, count: int
) -> list[Lease]:
    """What comes before the round's tiles, and spends no budget."""
    offers = []
    if count and situation.unleased_sent_back:
        returned = db.scalars(referrals.sent_back_to(project.id, user_id).limit(count))
        offers += [
            Lease(tile_id=tile_id, purpose="sent_back", reason=SENT_BACK_REASON) for tile_id in returned
        ]
    if len(offers) < count and situation.unleased_in_sample:
        sampled = unleased_sample(project.id).order_by(Tile.sample_position).limit(count - len(offers))
        offers += [Lease(tile_id=tile_id, reason=EVALUATION_REASON) for tile_id in db.scalars(sampled)]
    return offers
