from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tilewise.accounts.tables import User
from tilewise.database import Base, now
from tilewise.labelling.tables import Label
from tilewise.projects.tables import ProjectRow
from tilewise.review.terms import Cause, Verdict


class Review(ProjectRow):
    """A reviewer's verdict on a label. Never changed or deleted."""

    __tablename__ = "reviews"
    __table_args__ = (UniqueConstraint("project_id", "client_id"),)

    client_id: Mapped[UUID]
    tile_id: Mapped[int] = mapped_column(ForeignKey("tiles.id"), index=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    label_id: Mapped[int] = mapped_column(ForeignKey("labels.id"), index=True)
    # The conflict or the second opinion that it was weighed against.
    rival_id: Mapped[int | None] = mapped_column(ForeignKey("labels.id"))
    correction_id: Mapped[int | None] = mapped_column(ForeignKey("labels.id"))
    verdict: Mapped[Verdict]
    comment: Mapped[str] = mapped_column(default="")
    seconds: Mapped[float | None]
    # False if the label had been replaced by the time that the verdict came.
    applied: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=now)

    user: Mapped[User] = relationship()
    label: Mapped[Label] = relationship(foreign_keys=[label_id])
    rival: Mapped[Label | None] = relationship(foreign_keys=[rival_id])
    correction: Mapped[Label | None] = relationship(foreign_keys=[correction_id])

    @property
    def user_name(self) -> str:
        return self.user.name


class Referral(ProjectRow):
    """A tile that waits for someone, whatever the share to review. The row goes once it is dealt with."""

    __tablename__ = "referrals"
    __table_args__ = (Index(None, "project_id", "cause"),)

    tile_id: Mapped[int] = mapped_column(ForeignKey("tiles.id"), index=True)
    cause: Mapped[Cause]
    rival_id: Mapped[int | None] = mapped_column(ForeignKey("labels.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)

    rival: Mapped[Label | None] = relationship()


class SecondOpinion(ProjectRow):
    """A tile that was chosen for one, and how the two answers compare once there is a second."""

    __tablename__ = "second_opinions"
    __table_args__ = (Index(None, "project_id", "second_id"),)

    tile_id: Mapped[int] = mapped_column(ForeignKey("tiles.id"), unique=True)
    first_id: Mapped[int] = mapped_column(ForeignKey("labels.id"))
    # The objects as the first analyst left them, since others may correct them before the second answers.
    first_objects: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    # The users who were shown the tile blind. Their answer is an opinion even after their lease has ended.
    handed_to: Mapped[list[int]] = mapped_column(default=list)
    second_id: Mapped[int | None] = mapped_column(ForeignKey("labels.id"))
    # Objects, or for change 1 if changed. None unless both answered.
    in_first: Mapped[int | None]
    in_second: Mapped[int | None]
    in_both: Mapped[int | None]

    first: Mapped[Label] = relationship(foreign_keys=[first_id])


class Disagreement(Base):
    """How far a model disagrees with a label."""

    __tablename__ = "disagreements"

    label_id: Mapped[int] = mapped_column(ForeignKey("labels.id"), primary_key=True)
    # Above a half if the model would have answered otherwise.
    score: Mapped[float]
    reason: Mapped[str]
