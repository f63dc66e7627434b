from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tilewise.accounts.tables import User
from tilewise.audit.terms import Action
from tilewise.database import Row, now


class AuditEntry(Row):
    """Never changed or deleted."""

    __tablename__ = "audit_entries"
    __table_args__ = (Index(None, "project_id", "id"),)

    created_at: Mapped[datetime] = mapped_column(default=now)
    # None for a command that an operator ran on the server itself.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    # No foreign key, and the name as it then was, since an entry outlives its project.
    project_id: Mapped[int | None]
    project_name: Mapped[str | None]
    action: Mapped[Action]
    subject: Mapped[str]
    old: Mapped[dict[str, Any]]
    new: Mapped[dict[str, Any]]

    user: Mapped[User | None] = relationship(lazy="joined")

    @property
    def user_name(self) -> str | None:
        return self.user.name if self.user else None
