from datetime import datetime

from sqlalchemy import ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tilewise.database import Base, now
from tilewise.imagery.tables import Tile
from tilewise.projects.tables import ProjectRow
from tilewise.rounds.terms import Purpose

_OPEN = text("closed_at IS NULL")


class Round(ProjectRow):
    __tablename__ = "rounds"
    __table_args__ = (
        UniqueConstraint("project_id", "number"),
        Index("uq_rounds_one_open", "project_id", unique=True, sqlite_where=_OPEN, postgresql_where=_OPEN),
    )

    number: Mapped[int]
    size: Mapped[int]
    labelled: Mapped[int] = mapped_column(default=0)
    opened_at: Mapped[datetime] = mapped_column(default=now)
    # Until then, the reserve of the round before feeds it.
    ranked_at: Mapped[datetime | None]
    closed_at: Mapped[datetime | None]
    training_job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id"))

    @property
    def ranked(self) -> bool:
        return self.ranked_at is not None


class QueueEntry(Base):
    """A place in the project's latest ranking: the batch, then its reserve.

    The tiles that an admin asked for have negative positions, and outlast rankings.
    """

    __tablename__ = "queue_entries"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    tile_id: Mapped[int] = mapped_column(ForeignKey("tiles.id"), unique=True)
    reason: Mapped[str]


class Lease(ProjectRow):
    __tablename__ = "leases"
    __table_args__ = (Index(None, "project_id"),)

    tile_id: Mapped[int] = mapped_column(ForeignKey("tiles.id"), unique=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    reason: Mapped[str]
    purpose: Mapped[Purpose] = mapped_column(default="label")
    # Only for a pool tile's first label. The others belong to no round.
    spends: Mapped[bool] = mapped_column(default=False)
    prefetched: Mapped[bool]
    expires_at: Mapped[datetime]

    tile: Mapped[Tile] = relationship()
