"""Secrets that stand for a user: API tokens, browser sessions and the one-time setup link."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import ColumnElement, Select, and_, bindparam, delete, or_, select
from sqlalchemy.orm import Session

from tilewise.accounts.tables import Token, TokenKind, User
from tilewise.database import now
from tilewise.errors import NotFoundError

SESSION_LIFETIME = timedelta(days=14)
_LIFETIMES: dict[TokenKind, timedelta] = {"session": SESSION_LIFETIME, "setup": timedelta(days=7)}

_IS_VALID = and_(
    Token.secret_hash == bindparam("presented_hash"),
    Token.kind == bindparam("presented_kind"),
    or_(Token.expires_at.is_(None), Token.expires_at > bindparam("now")),
)
OWNER = select(User).join(Token).where(_IS_VALID, ~User.disabled)


def issue(db: Session, *, kind: TokenKind, user_id: int | None, name: str = "") -> tuple[Token, str]:
    secret = f"tw_{secrets.token_urlsafe(32)}"
    expires_at = now() + _LIFETIMES[kind] if kind in _LIFETIMES else None
    token = Token(kind=kind, user_id=user_id, name=name, secret_hash=_hash(secret), expires_at=expires_at)
    db.add(token)
    db.flush()
    return token, secret


def is_valid(secret: str, kind: TokenKind) -> ColumnElement[bool]:
    return _IS_VALID.params(presenting(secret, kind))


def presenting(secret: str, kind: TokenKind) -> dict[str, object]:
    """The parameters of `OWNER`."""
    return {"presented_hash": _hash(secret), "presented_kind": kind, "now": now()}


def api_tokens(user_id: int) -> Select[Token]:
    return select(Token).filter_by(user_id=user_id, kind="api")


def revoke(db: Session, *, user_id: int, token_id: int) -> Token:
    token = db.scalar(api_tokens(user_id).filter_by(id=token_id))
    if token is None:
        raise NotFoundError(f"You have no token {token_id}.")
    db.delete(token)
    return token


def end_session(db: Session, *, secret: str) -> None:
    db.execute(delete(Token).where(is_valid(secret, "session")))


def forget_expired(db: Session) -> None:
    db.execute(delete(Token).where(Token.expires_at < now()))


def _hash(secret: str) -> str:
    # The secrets are random and long, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()
