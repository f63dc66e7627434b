from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tilewise.database import now
from tilewise.errors import NotFoundError
from tilewise.imagery.terms import SceneRole, SceneState, TileRole, TileState
from tilewise.jobs.tables import STOPPED, Job
from tilewise.projects.tables import ProjectRow
from tilewise.raster.description import SceneDescription

_SAMPLED = text("sample_position IS NOT NULL")


class Upload(ProjectRow):
    """A file as it was sent, kept until its job has succeeded."""

    __tablename__ = "uploads"

    name: Mapped[str]
    key: Mapped[str]
    sha256: Mapped[str]
    job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class ImportFolder(ProjectRow):
    """A folder on the server that a project has imported from, or watches."""

    __tablename__ = "import_folders"
    __table_args__ = (UniqueConstraint("project_id", "path"),)

    path: Mapped[str]
    watch: Mapped[bool]
    # Each look runs this job again, so that a quiet folder does not bury the project's other jobs.
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"))
    added: Mapped[int] = mapped_column(default=0)
    # What the last look left for the next: a `Memory`.
    memory: Mapped[dict[str, Any]] = mapped_column(default=dict)
    looked_at: Mapped[datetime | None]

    job: Mapped[Job] = relationship()


class Scene(ProjectRow):
    __tablename__ = "scenes"
    __table_args__ = (UniqueConstraint("project_id", "name"), UniqueConstraint("project_id", "content_hash"))

    name: Mapped[str]
    key: Mapped[str]
    content_hash: Mapped[str]
    dates: Mapped[int]
    role: Mapped[SceneRole]
    site: Mapped[str | None]
    acquired_at: Mapped[datetime | None]
    description: Mapped[dict[str, Any] | None]
    # Held-out windows of a pool scene: x, y, width and height.
    blocks: Mapped[list[list[int]]] = mapped_column(JSON, default=list)
    # A ball around its ground, in metres from the centre of the Earth, which has no antimeridian.
    centre_x: Mapped[float | None]
    centre_y: Mapped[float | None]
    centre_z: Mapped[float | None]
    radius: Mapped[float | None]
    tile_count: Mapped[int] = mapped_column(default=0)
    pool_tiles: Mapped[int] = mapped_column(default=0)
    evaluation_tiles: Mapped[int] = mapped_column(default=0)
    outside_tiles: Mapped[int] = mapped_column(default=0)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)

    job: Mapped[Job] = relationship()

    @property
    def state(self) -> SceneState:
        if self.description is not None:
            return "ready"
        return "failed" if self.job.state in STOPPED else "ingesting"

    @property
    def raster(self) -> SceneDescription:
        if self.description is None:
            raise NotFoundError(f"{self.name} has not been ingested.")
        return SceneDescription.model_validate(self.description)

    @property
    def folder_key(self) -> str:
        return f"projects/{self.project_id}/scenes/{self.key}"

    @property
    def raster_keys(self) -> list[str]:
        return [f"{self.folder_key}/{date}.tif" for date in range(self.dates)]


class Tile(ProjectRow):
    __tablename__ = "tiles"
    __table_args__ = (
        UniqueConstraint("scene_id", "y", "x"),
        Index(None, "project_id", "role", "state", "id"),
        Index(
            None,
            "project_id",
            "role",
            "state",
            "sample_position",
            sqlite_where=_SAMPLED,
            postgresql_where=_SAMPLED,
        ),
    )

    # Its scene's, so no foreign key: checking one would take a third of the time that a scene's tiles do.
    project_id: Mapped[int] = mapped_column(sort_order=-1)
    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id"))
    x: Mapped[int]
    y: Mapped[int]
    width: Mapped[int]
    height: Mapped[int]
    # The share of a full tile that holds data.
    coverage: Mapped[float]
    # Excluded tiles lie on or beside held-out ground; they and those outside the areas do nothing.
    role: Mapped[TileRole]
    state: Mapped[TileState] = mapped_column(server_default="unlabelled")
    # That of its current label; 0 before the first.
    revision: Mapped[int] = mapped_column(server_default="0")
    # Whether it has ever had a label other than a skip.
    answered: Mapped[bool] = mapped_column(server_default="0")
    trained_on: Mapped[bool] = mapped_column(server_default="0")
    # For evaluation tiles that a sample was drawn from; those drawn also have their place in its queue.
    stratum: Mapped[int | None]
    sample_position: Mapped[int | None]
