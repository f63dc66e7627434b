"""The ranked tiles that wait for analysts. The caller holds the project's lock."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, delete, exists, insert, or_, select
from sqlalchemy.orm import Session

from tilewise.database import now
from tilewise.imagery.tables import Tile
from tilewise.rounds.tables import Lease, QueueEntry

IN_USE = Tile.role.in_(["pool", "evaluation"])
HAS_LABEL = and_(IN_USE, Tile.state != "unlabelled")
"""Or a skip. A tile whose import was taken back has neither, and its next answer spends the budget."""
UNLEASED = ~exists().where(Lease.tile_id == Tile.id)

_WITHDRAW = [delete(table).filter_by(tile_id=bindparam("tile_id")) for table in (QueueEntry, Lease)]
_END_EXPIRED = (
    delete(Lease).filter_by(project_id=bindparam("project_id")).where(Lease.expires_at < bindparam("now"))
)


def needs_label(project_id: int) -> ColumnElement[bool]:
    return and_(Tile.project_id == project_id, Tile.role == "pool", Tile.state == "unlabelled")


def awaits_sample(project_id: int) -> ColumnElement[bool]:
    sampled = and_(Tile.project_id == project_id, Tile.sample_position.is_not(None))
    return and_(sampled, Tile.role == "evaluation", Tile.state == "unlabelled")


def unleased_sample(project_id: int) -> Select[int]:
    return select(Tile.id).where(awaits_sample(project_id), UNLEASED)


def unleased_entries(project_id: Any) -> Select[QueueEntry]:
    leased = exists().where(Lease.tile_id == QueueEntry.tile_id)
    return select(QueueEntry).where(QueueEntry.project_id == project_id, ~leased)


def replace(db: Session, *, project_id: int, ranking: Sequence[tuple[int, str]]) -> None:
    """Takes tile ids with their reasons, best first. Leases stay: analysts may be looking at them."""
    db.execute(delete(QueueEntry).filter_by(project_id=project_id).where(QueueEntry.position >= 0))
    asked_for = set(db.scalars(select(QueueEntry.tile_id).filter_by(project_id=project_id)))
    _insert(db, project_id, [entry for entry in ranking if entry[0] not in asked_for], start=0)
    withdraw_unwanted(db, project_id=project_id)


def put_first(db: Session, *, project_id: int, tiles: Sequence[tuple[int, str]]) -> None:
    """Ahead of every ranking, and in place of any tiles that were put there before."""
    entries = select(QueueEntry.tile_id, QueueEntry.reason).filter_by(project_id=project_id)
    ranked = db.execute(entries.where(QueueEntry.position >= 0).order_by(QueueEntry.position)).all()
    db.execute(delete(QueueEntry).filter_by(project_id=project_id))
    _insert(db, project_id, tiles, start=-len(tiles))
    replace(db, project_id=project_id, ranking=[(tile_id, reason) for tile_id, reason in ranked])


def _insert(db: Session, project_id: int, tiles: Sequence[tuple[int, str]], *, start: int) -> None:
    rows = [
        {"project_id": project_id, "position": position, "tile_id": tile_id, "reason": reason}
        for position, (tile_id, reason) in enumerate(tiles, start)
    ]
    if rows:
        db.execute(insert(QueueEntry), rows)


def withdraw(db: Session, *, tile_id: int) -> None:
    for statement in _WITHDRAW:
        db.connection().execute(statement, {"tile_id": tile_id})


def end_expired(db: Session, *, project_id: int) -> None:
    db.connection().execute(_END_EXPIRED, {"project_id": project_id, "now": now()})


def give_back(db: Session, *, tile_id: int, user_id: int) -> None:
    db.execute(delete(Lease).filter_by(tile_id=tile_id, user_id=user_id))


def withdraw_unwanted(db: Session, *, project_id: int) -> None:
    """Take out every tile that has been labelled, skipped, held out or archived."""
    in_pool = _holds(needs_label(project_id), of_tile=QueueEntry.tile_id)
    db.execute(delete(QueueEntry).where(QueueEntry.project_id == project_id, ~in_pool))
    as_leased = or_(
        and_(Lease.spends, needs_label(project_id)),
        and_(~Lease.spends, awaits_sample(project_id)),
        and_(Lease.purpose != "label", HAS_LABEL),
    )
    still_wanted = _holds(as_leased, of_tile=Lease.tile_id)
    db.execute(delete(Lease).where(Lease.project_id == project_id, ~still_wanted))


def _holds(condition: ColumnElement[bool], *, of_tile: Any) -> ColumnElement[bool]:
    """By the tile's key. For EXISTS, Postgres may read all of a new project's tiles for each row."""
    return select(condition).where(Tile.id == of_tile).correlate_except(Tile).scalar_subquery()


def recall_prefetched(
    db: Session, *, project_id: int, count: int, among: ColumnElement[bool]
) -> Sequence[Lease]:
    """End the leases that their holders would have come to last."""
    newest = select(Lease).where(Lease.project_id == project_id, Lease.prefetched).order_by(Lease.id.desc())
    leases = db.scalars(newest.where(among).limit(count)).all()
    for lease in leases:
        db.delete(lease)
    db.flush()
    return leases
