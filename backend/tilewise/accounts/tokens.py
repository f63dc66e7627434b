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


def _is_valid(presented_hash: object, presented_kind: object, now: object) -> ColumnElement[bool]:
    unexpired = or_(Token.expires_at.is_(None), Token.expires_at > now)
    return and_(Token.secret_hash == presented_hash, Token.kind == presented_kind, unexpired)


_PRESENTED = _is_valid(bindparam("presented_hash"), bindparam("presented_kind"), bindparam("now"))
OWNER = select(User).join(Token).where(_PRESENTED, ~User.disabled)


def issue(db: Session, *, kind: TokenKind, user_id: int | None, name: str = "") -> tuple[Token, str]:
    secret = f"tw_{secrets.token_urlsafe(32)}"
    expires_at = now() + _LIFETIMES[kind] if kind in _LIFETIMES else None
    token = Token(kind=kind, user_id=user_id, name=name, secret_hash=_hash(secret), expires_at=expires_at)
    db.add(token)
    db.flush()
    return token, secret


def is_valid(secret: str, kind: TokenKind) -> ColumnElement[bool]:
    return _is_valid(**presenting(secret, kind))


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
