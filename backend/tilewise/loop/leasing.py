"""Handing tiles to analysts. The caller holds the project's lock, which is what keeps the sums true."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, and_, delete, select, update
from sqlalchemy.orm import Session, joinedload

from tilewise.database import now
from tilewise.imagery import pictures
from tilewise.imagery.schemas import TileOut
from tilewise.imagery.tables import Scene, Tile
from tilewise.labelling import labels, objects, proposals
from tilewise.labelling.schemas import CurrentLabel, ObjectOut, ProposalOut
from tilewise.labelling.tables import SceneObject
from tilewise.loop import policy
from tilewise.loop.advance import advance
from tilewise.loop.schemas import LeaseOut, QueueOut, TileView, Waiting
from tilewise.projects.tables import Project
from tilewise.review import blinds, cases, opinions, referrals
from tilewise.review.schemas import ReviewOut
from tilewise.review.tables import SecondOpinion
from tilewise.rounds.queue import recall_prefetched, unleased_entries, unleased_sample
from tilewise.rounds.schemas import RoundOut
from tilewise.rounds.tables import Lease, QueueEntry

EVALUATION_REASON = "This tile measures the model, and spends no budget."
SENT_BACK_REASON = "A reviewer sent this label back. A new answer spends no budget."
OPINION_REASON = "A second opinion: answer from the imagery alone. It spends no budget."
LEASES_TO_AN_OPINION = 4
"""While the round has tiles to give. When it has none, second opinions fill the wait."""
LEAST_SURROUNDINGS = 256


def top_up(
    db: Session, *, project: Project, user_id: int, count: int, active: int = 1, lifetime: timedelta
) -> QueueOut:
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
        ranked = db.scalars(unleased_entries(project.id).order_by(QueueEntry.position).limit(spendable))
        offers += [Lease(tile_id=entry.tile_id, reason=entry.reason, spends=True) for entry in ranked]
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
    return QueueOut(
        leases=[describe(db, project, lease) for lease in held],
        round=RoundOut.model_validate(open_round) if open_round else None,
        waiting=None if held else Waiting(state=state, message=policy.EXPLANATIONS[state]),
    )


def held_by(db: Session, *, project: Project, user_id: int, reviewing: bool) -> list[Lease]:
    """Labelling and reviewing are two queues, and one person may have both open."""
    held = (
        select(Lease).filter_by(project_id=project.id, user_id=user_id).where(_of_kind(reviewing=reviewing))
    )
    return list(db.scalars(held.options(joinedload(Lease.tile)).order_by(Lease.prefetched, Lease.id)))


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
    running = update(Lease).filter_by(project_id=project.id, user_id=user_id).where(Lease.expires_at >= now())
    db.execute(running.where(_of_kind(reviewing=reviewing)).values(expires_at=now() + lifetime))


def release(db: Session, *, project: Project, user_id: int, reviewing: bool) -> None:
    own = delete(Lease).filter_by(project_id=project.id, user_id=user_id)
    db.execute(own.where(_of_kind(reviewing=reviewing)))


def view_tile(db: Session, *, project: Project, tile: Tile, blind_for: int | None) -> TileView:
    """Without the objects of the tiles nearby that `blind_for` is asked about."""
    drawn: Sequence[SceneObject] = []
    proposed = []
    if project.kind == "objects":
        margin = max(project.tile_size, LEAST_SURROUNDINGS)
        reach = margin + project.tile_size
        near = and_(Tile.scene_id == tile.scene_id, Tile.y.between(tile.y - reach, tile.y + reach))
        hidden = blinds.hidden_tiles(db, project=project, user_id=blind_for, among=near)
        drawn = blinds.visible(objects.around(db, tile=tile, margin=margin), hidden, on=tile)
        proposed = proposals.for_tile(db, tile=tile, drawn=drawn)
    current = labels.current_label(db, tile=tile)
    return TileView(
        tile=TileOut.model_validate(tile),
        scene=pictures.view(db.get_one(Scene, tile.scene_id)),
        objects=[ObjectOut.model_validate(one) for one in drawn],
        proposals=[ProposalOut.model_validate(one) for one in proposed],
        label=CurrentLabel.model_validate(current) if current and current.answer != "partial" else None,
    )


def describe(db: Session, project: Project, lease: Lease) -> LeaseOut:
    tile, reason, case, sent_back = lease.tile, lease.reason, None, None
    view = (
        _blind_view(db, tile)
        if lease.purpose == "second_opinion"
        else view_tile(
            db, project=project, tile=tile, blind_for=None if lease.purpose == "review" else lease.user_id
        )
    )
    if lease.purpose == "review":
        case, reason = cases.describe(db, tile=tile)
    if lease.purpose == "sent_back" or (case and case.cause):
        sent_back = referrals.last_sending_back(db, tile=tile)
    return LeaseOut(
        **dict(view),
        id=lease.id,
        reason=reason,
        expires_at=lease.expires_at,
        purpose=lease.purpose,
        sent_back=ReviewOut.model_validate(sent_back) if sent_back else None,
        case=case,
    )


def _blind_view(db: Session, tile: Tile) -> TileView:
    """Not even the neighbours' objects, some of which the first analyst may have drawn."""
    untouched = TileOut.model_validate(tile).model_copy(update={"state": "unlabelled", "revision": 0})
    scene = pictures.view(db.get_one(Scene, tile.scene_id))
    return TileView(tile=untouched, scene=scene, objects=[], proposals=[], label=None)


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


def _of_kind(*, reviewing: bool) -> ColumnElement[bool]:
    return Lease.purpose == "review" if reviewing else Lease.purpose != "review"
