from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from tilewise.database import Row, now

TokenKind = Literal["api", "session", "setup"]


class User(Row):
    __tablename__ = "users"

    uuid: Mapped[UUID] = mapped_column(default=uuid4)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    is_admin: Mapped[bool]
    # Labels name their users, so one who leaves is disabled and never deleted.
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Token(Row):
    """Only the hash of a token's secret is kept. Setup tokens belong to no user."""

    __tablename__ = "tokens"

    kind: Mapped[TokenKind]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]


class SignInAttempt(Row):
    """An attempt that has not succeeded, kept for throttling."""

    __tablename__ = "sign_in_attempts"

    folded_name: Mapped[str]
    address: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
