from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from tilewise.database import Row


class Certificate(Row):
    """The tiles of one scene that some label files answer for, kept so that it can be taken back."""

    __tablename__ = "certificates"
    __table_args__ = (UniqueConstraint("scene_id", "files"),)

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id"))
    # A hash of their contents.
    files: Mapped[str]
    # For each class, the tiles' ids.
    tiles: Mapped[dict[str, Any]]
