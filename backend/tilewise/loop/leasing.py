"""Handing tiles to analysts. The caller holds the project's lock, which is what keeps the sums true."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Select, delete, select, update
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
from tilewise.rounds.queue import recall_prefetched, unleased_entries, unleased_sample
from tilewise.rounds.schemas import RoundOut
from tilewise.rounds.tables import Lease, QueueEntry

EVALUATION_REASON = "This tile measures the model, and spends no budget."
LEAST_SURROUNDINGS = 256


def top_up(
    db: Session, *, project: Project, user_id: int, count: int, active: int = 1, lifetime: timedelta
) -> QueueOut:
    """Advance the project, then lease tiles until the analyst holds `count`, as far as the policy allows."""
    open_round, situation = advance(db, project)
    held = list(db.scalars(_held_by(project, user_id)))
    missing = count - len(held)
    offers: list[Lease] = []
    if missing > 0 and situation.unleased_in_sample:
        sampled = db.scalars(unleased_sample(project.id).order_by(Tile.sample_position).limit(missing))
        offers += [Lease(tile_id=tile_id, reason=EVALUATION_REASON, spends=False) for tile_id in sampled]
    if (spendable := min(missing - len(offers), policy.leasable(situation))) > 0:
        ranked = db.scalars(unleased_entries(project.id).order_by(QueueEntry.position).limit(spendable))
        offers += [Lease(tile_id=entry.tile_id, reason=entry.reason, spends=True) for entry in ranked]
    ran_out = sum(offer.spends for offer in offers) < spendable
    if not held and not offers:
        recalled = recall_prefetched(db, project_id=project.id, count=1, only_spending=False)
        offers = [Lease(tile_id=old.tile_id, reason=old.reason, spends=old.spends) for old in recalled]

    for lease in offers:
        lease.project_id, lease.user_id = project.id, user_id
        lease.prefetched, lease.expires_at = True, now() + lifetime
    db.add_all(offers)
    held += offers
    for lease in held[:active]:
        if lease.prefetched:
            lease.prefetched, lease.expires_at = False, now() + lifetime
    db.flush()
    if ran_out:
        situation = advance(db, project).situation

    state = policy.state(situation)
    return QueueOut(
        leases=[_describe(db, project, lease) for lease in held],
        round=RoundOut.model_validate(open_round) if open_round else None,
        waiting=None if held else Waiting(state=state, message=policy.EXPLANATIONS[state]),
    )


def renew(db: Session, *, project: Project, user_id: int, lease_id: int, lifetime: timedelta) -> bool:
    """The analyst is at work on this tile, so it can no longer go to another. False if it is too late."""
    lease = db.scalar(_held_by(project, user_id).where(Lease.id == lease_id, Lease.expires_at >= now()))
    if lease is None:
        return False
    lease.prefetched = False
    extend(db, project=project, user_id=user_id, lifetime=lifetime)
    return True


def extend(db: Session, *, project: Project, user_id: int, lifetime: timedelta) -> None:
    running = update(Lease).filter_by(project_id=project.id, user_id=user_id).where(Lease.expires_at >= now())
    db.execute(running.values(expires_at=now() + lifetime))


def release(db: Session, *, project: Project, user_id: int) -> None:
    db.execute(delete(Lease).filter_by(project_id=project.id, user_id=user_id))


def view_tile(db: Session, *, project: Project, tile: Tile) -> TileView:
    drawn: Sequence[SceneObject] = []
    proposed = []
    if project.kind == "objects":
        drawn = objects.around(db, tile=tile, margin=max(project.tile_size, LEAST_SURROUNDINGS))
        proposed = proposals.for_tile(db, tile=tile, drawn=drawn)
    current = labels.current_label(db, tile=tile)
    return TileView(
        tile=TileOut.model_validate(tile),
        scene=pictures.view(db.get_one(Scene, tile.scene_id)),
        objects=[ObjectOut.model_validate(one) for one in drawn],
        proposals=[ProposalOut.model_validate(one) for one in proposed],
        label=CurrentLabel.model_validate(current) if current else None,
    )


def _held_by(project: Project, user_id: int) -> Select[Lease]:
    held = select(Lease).filter_by(project_id=project.id, user_id=user_id)
    return held.options(joinedload(Lease.tile)).order_by(Lease.prefetched, Lease.id)


def _describe(db: Session, project: Project, lease: Lease) -> LeaseOut:
    view = view_tile(db, project=project, tile=lease.tile)
    return LeaseOut(**dict(view), id=lease.id, reason=lease.reason, expires_at=lease.expires_at)
