"""Creating users. Sign-up is closed: the first admin comes from a one-time link, the rest from an admin."""

from pwdlib import PasswordHash
from sqlalchemy import delete, exists, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from tilewise.accounts import tokens
from tilewise.accounts.schemas import UserChange
from tilewise.accounts.tables import Token, User
from tilewise.errors import ConflictError, ForbiddenError, NotFoundError

passwords = PasswordHash.recommended()


def find(db: Session, *, name: str) -> User | None:
    return db.scalar(select(User).filter_by(folded_name=name.casefold()))


def get(db: Session, *, name: str) -> User:
    user = find(db, name=name)
    if user is None:
        raise NotFoundError(f"There is no user named {name}. Add the user first.")
    return user


def create(db: Session, *, name: str, password: str, is_admin: bool) -> User:
    user = User(
        name=name, folded_name=name.casefold(), password_hash=passwords.hash(password), is_admin=is_admin
    )
    db.add(user)
    try:
        db.flush()
    except IntegrityError as error:
        raise ConflictError(f"There is already a user named {name}. Choose another name.") from error
    return user


def set_password(db: Session, *, user_id: int, password: str) -> User:
    """Also signs the user out everywhere and revokes their tokens, in case the old password had leaked."""
    user = _numbered(db, user_id)
    user.password_hash = passwords.hash(password)
    db.execute(delete(Token).filter_by(user_id=user_id))
    return user


def change(db: Session, *, user_id: int, request: UserChange) -> tuple[User, dict[str, bool]]:
    """Also returns the values that it replaced."""
    # Locked, so that two admins cannot each remove the other.
    admins = db.scalars(
        select(User).filter_by(is_admin=True).order_by(User.id).with_for_update(key_share=True)
    ).all()
    user = _numbered(db, user_id)
    changes = request.model_dump(exclude_none=True)
    old = {field: getattr(user, field) for field in changes}
    for field, value in changes.items():
        setattr(user, field, value)
    if not any(one.is_admin and not one.disabled for one in (user, *admins)):
        raise ConflictError(f"{user.name} is the only admin of the service. Make another first.")
    if user.disabled:
        db.execute(delete(Token).filter_by(user_id=user_id))
    return user, old


def setup_needed(db: Session) -> bool:
    return not db.scalar(select(exists(User)))


def issue_setup_secret(db: Session) -> str | None:
    return tokens.issue(db, kind="setup", user_id=None)[1] if setup_needed(db) else None


def create_first_admin(db: Session, *, secret: str, name: str, password: str) -> User:
    # Locking every link makes racing uses take turns, so only one finds its link still there.
    db.execute(select(Token.id).filter_by(kind="setup").order_by(Token.id).with_for_update())
    if not setup_needed(db):
        raise ForbiddenError("The admin has already been created. Sign in instead.")
    if not db.scalar(select(exists().where(tokens.is_valid(secret, "setup")))):
        raise ForbiddenError("This link is not valid. Restart Tilewise to print a new one.")
    db.execute(delete(Token).filter_by(kind="setup"))
    return create(db, name=name, password=password, is_admin=True)


def _numbered(db: Session, user_id: int) -> User:
    user = db.get(User, user_id)
    if user is None:
        raise NotFoundError(f"There is no user {user_id}.")
    return user
