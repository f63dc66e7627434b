"""Brings a database up to this release's tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, func, select, text

from tilewise.database import Base, Database
from tilewise.errors import ConflictError

MIGRATION_LOCK = 0x74696C65


def all_tables() -> MetaData:
    for tables in sorted(Path(__file__).parent.glob("*/tables.py")):
        import_module(f"tilewise.{tables.parent.name}.tables")
    return Base.metadata


def alembic_config(connection: Connection | None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "tilewise_migrations:.")
    return config


def migrate(database: Database) -> None:
    """Safe to call from several processes at once: one migrates, the others wait."""
    with database.reachable() as connection, _without_sqlite_foreign_keys(connection), connection.begin():
        if connection.dialect.name == "postgresql":
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        if not _is_current(connection):
            command.upgrade(alembic_config(connection), "head")
            if connection.dialect.name == "sqlite" and connection.scalar(text("PRAGMA foreign_key_check")):
                raise ConflictError("The upgrade would break references between rows, so it was undone.")


def require_current(database: Database) -> None:
    with database.reachable() as connection:
        if not _is_current(connection.execution_options(read_only=True)):
            raise ConflictError(
                "The database is empty or from an earlier release. "
                "Check the data folder, or run `tilewise migrate`."
            )


@contextmanager
def _without_sqlite_foreign_keys(connection: Connection) -> Iterator[None]:
    """SQLite alters a table by copying it and dropping the old one, which references to it forbid."""
    if connection.dialect.name != "sqlite":
        yield
        return
    connection.connection.execute("PRAGMA foreign_keys = OFF")
    try:
        yield
    finally:
        connection.connection.execute("PRAGMA foreign_keys = ON")


@cache
def _revisions() -> list[str]:
    """The latest first."""
    return [script.revision for script in ScriptDirectory.from_config(alembic_config(None)).walk_revisions()]


def _is_current(connection: Connection) -> bool:
    known = _revisions()
    stored = MigrationContext.configure(connection).get_current_revision()
    if stored not in (None, *known):
        raise ConflictError("The database was written by a later release of Tilewise. Upgrade Tilewise.")
    return stored == known[0]
