from datetime import datetime
from uuid import UUID

from shapely import MultiPolygon
from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tilewise.database import Base, Row, StoredOutline, now
from tilewise.labelling.terms import Answer, Conflict, LabelSource, Origin, Outcome, SkipReason
from tilewise.projects.tables import ProjectRow


class Label(ProjectRow):
    """Never changed or deleted. A tile's current label is the one with the tile's revision."""

    __tablename__ = "labels"
    __table_args__ = (
        UniqueConstraint("project_id", "client_id"),
        UniqueConstraint("tile_id", "revision"),
        Index(None, "project_id", "id"),
    )

    client_id: Mapped[UUID]
    tile_id: Mapped[int] = mapped_column(ForeignKey("tiles.id"))
    # None for what the service made itself.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    source: Mapped[LabelSource]
    answer: Mapped[Answer]
    skip_reason: Mapped[SkipReason | None]
    classes: Mapped[list[str]]
    seconds: Mapped[float | None]
    # How many the analyst was shown.
    proposals: Mapped[int] = mapped_column(default=0)
    based_on: Mapped[int]
    # A conflict has no revision, nor has a second opinion or a partial label that takes nothing back.
    revision: Mapped[int | None]
    conflict: Mapped[Conflict | None]
    second_opinion: Mapped[bool] = mapped_column(default=False)
    spent: Mapped[bool] = mapped_column(default=False)
    round_id: Mapped[int | None] = mapped_column(ForeignKey("rounds.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)

    edits: Mapped[list["Edit"]] = relationship(order_by="Edit.id")

    @property
    def applied(self) -> bool:
        return self.conflict is None and not self.second_opinion


class Edit(Row):
    """What a label asked for one object, as it was sent, and what came of it. Never changed or deleted."""

    __tablename__ = "edits"

    label_id: Mapped[int] = mapped_column(ForeignKey("labels.id"), index=True)
    object_id: Mapped[UUID]
    based_on: Mapped[int]
    class_name: Mapped[str]
    # None asks for removal.
    outline: Mapped[MultiPolygon | None] = mapped_column(StoredOutline)
    is_box: Mapped[bool] = mapped_column(default=False)
    origin: Mapped[Origin] = mapped_column(default="drawn")
    outcome: Mapped[Outcome]
    merged_into: Mapped[UUID | None]


class SceneObject(Base):
    """An object as the edits so far leave it. It belongs to its scene, not to a tile."""

    __tablename__ = "objects"
    __table_args__ = (
        Index("ix_objects_bounds", "scene_id", "top", "bottom", "left", "right"),
        Index(None, "scene_id", "class_name", "top"),
    )

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id"), primary_key=True)
    id: Mapped[UUID] = mapped_column(primary_key=True)
    revision: Mapped[int]
    class_name: Mapped[str]
    outline: Mapped[MultiPolygon] = mapped_column(StoredOutline)
    # Its outline is only a box around it.
    is_box: Mapped[bool] = mapped_column(default=False)
    removed: Mapped[bool]
    left: Mapped[float]
    top: Mapped[float]
    right: Mapped[float]
    bottom: Mapped[float]
    source: Mapped[LabelSource]
    label_id: Mapped[int] = mapped_column(ForeignKey("labels.id"))

    label: Mapped[Label] = relationship()


class Proposal(ProjectRow):
    __tablename__ = "proposals"

    tile_id: Mapped[int] = mapped_column(ForeignKey("tiles.id"), index=True)
    class_name: Mapped[str]
    outline: Mapped[MultiPolygon] = mapped_column(StoredOutline)
