import random
from datetime import datetime

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from tilewise.database import Base, Row, now
from tilewise.projects.terms import Kind, Role, Strategy


class Project(Row):
    """Its row lock guards everything that belongs to it: the budget, the round, leases and labels."""

    __tablename__ = "projects"

    name: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[Kind]
    classes: Mapped[list[str]]
    tile_size: Mapped[int]
    # Metres to a pixel; None leaves each scene at its own.
    resolution: Mapped[float | None]
    guide: Mapped[str]
    synthetic: Mapped[bool]
    strategy: Mapped[Strategy]
    network: Mapped[str]
    seed: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)

    budget: Mapped[int]
    batch: Mapped[int]
    target_f1: Mapped[float | None]
    spent: Mapped[int] = mapped_column(default=0)
    # Counts of its labels up to some id; see `labelling.tally`. Emptying it is always safe.
    tally: Mapped[dict[str, int]] = mapped_column(JSON, default=dict, server_default="{}")

    review_share: Mapped[float] = mapped_column(default=0.0)
    second_opinion_share: Mapped[float] = mapped_column(default=0.0)

    cron: Mapped[str | None]
    timezone: Mapped[str | None]
    next_run_at: Mapped[datetime | None]

    # During a rollback, the number of the latest model when it began.
    held_at_model: Mapped[int | None]

    # Wishes that events leave for `advance` to act on.
    training_triggers: Mapped[list[str]] = mapped_column(default=list)
    ranking_stale: Mapped[bool] = mapped_column(default=False)
    # Whether a label has been corrected since the last training was asked for.
    corrected: Mapped[bool] = mapped_column(default=False)

    def seed_for(self, number: int) -> int:
        """For the round or the model with this number."""
        return random.Random(f"{self.seed} {number}").getrandbits(31)


class Member(Base):
    __tablename__ = "members"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    role: Mapped[Role]


class ProjectRow(Row):
    __abstract__ = True

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), sort_order=-1)
