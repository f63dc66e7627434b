"""Checking a password, with throttling."""

from datetime import timedelta

from sqlalchemy import and_, delete, func, select
from sqlalchemy.orm import Session

from tilewise.accounts import users
from tilewise.accounts.tables import SignInAttempt, User
from tilewise.database import Database, now
from tilewise.errors import NotSignedInError, ThrottledError

WINDOW_MINUTES = 10
MAX_FOR_NAME_AT_ADDRESS = 8
# Far higher, so that a stranger's few guesses do not lock a user, or an office behind one address, out.
MAX_FOR_NAME_OR_ADDRESS = 100


def verify(database: Database, *, name: str, password: str, address: str) -> User:
    """Takes the database, not a transaction: a failed attempt must commit, and hashing must hold no lock."""
    with database.writing() as db:
        _count_attempt(db, folded_name=name.casefold(), address=address)
        user = users.find(db, name=name)
    if user is None:
        users.passwords.hash(password)  # so that an unknown name takes as long as a wrong password
    if user is None or not users.passwords.verify(password, user.password_hash):
        raise NotSignedInError("The name or the password is wrong.")
    if user.disabled:
        raise NotSignedInError("This account is disabled. Ask an admin.")
    with database.writing() as db:
        db.execute(delete(SignInAttempt).filter_by(folded_name=user.folded_name, address=address))
    return user


def _count_attempt(db: Session, *, folded_name: str, address: str) -> None:
    db.execute(
        delete(SignInAttempt).where(SignInAttempt.created_at < now() - timedelta(minutes=WINDOW_MINUTES))
    )
    same_name, same_address = SignInAttempt.folded_name == folded_name, SignInAttempt.address == address
    counts = (
        func.count().filter(alike) for alike in (and_(same_name, same_address), same_name, same_address)
    )
    for_both, for_name, for_address = list(db.execute(select(*counts).select_from(SignInAttempt)).one())
    if for_both >= MAX_FOR_NAME_AT_ADDRESS or max(for_name, for_address) >= MAX_FOR_NAME_OR_ADDRESS:
        raise ThrottledError(f"Too many sign-ins have failed. Try again in {WINDOW_MINUTES} minutes.")
    db.add(SignInAttempt(folded_name=folded_name, address=address))
