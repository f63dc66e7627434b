from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from tilewise.database import now
from tilewise.errors import ConflictError
from tilewise.projects.tables import ProjectRow


class Model(ProjectRow):
    __tablename__ = "models"
    __table_args__ = (
        UniqueConstraint("project_id", "number"),
        Index(
            "uq_models_one_live",
            "project_id",
            unique=True,
            sqlite_where=text("live"),
            postgresql_where=text("live"),
        ),
    )

    number: Mapped[int]
    key: Mapped[str]
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"))
    parent_id: Mapped[int | None] = mapped_column(ForeignKey("models.id"))
    network: Mapped[str]
    seed: Mapped[int]
    description: Mapped[dict[str, Any]]
    # The label revisions that it learnt from, and how many they are.
    label_ids: Mapped[list[int]] = mapped_column(deferred=True)
    labels: Mapped[int]
    labels_hash: Mapped[str]
    # For one trained elsewhere: its file's name, and the ground that it had learnt from.
    imported_from: Mapped[str | None]
    inherited_ground: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    analyst_minutes: Mapped[float]
    promoted: Mapped[bool]
    live: Mapped[bool] = mapped_column(default=False)
    # Its weights have been deleted.
    pruned: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)

    evaluation_labels: Mapped[int] = mapped_column(default=0)
    evaluation_positives: Mapped[int] = mapped_column(default=0)
    precision: Mapped[float | None]
    recall: Mapped[float | None]
    f1: Mapped[float | None]
    f1_low: Mapped[float | None]
    f1_high: Mapped[float | None]

    @property
    def folder_key(self) -> str:
        return f"projects/{self.project_id}/models/{self.key}"

    @property
    def weights_key(self) -> str:
        return f"{self.folder_key}/weights.safetensors"

    def require_weights(self) -> None:
        if self.pruned:
            raise ConflictError(
                f"The weights of model {self.number} have been pruned. Use a later model, or import a copy."
            )
