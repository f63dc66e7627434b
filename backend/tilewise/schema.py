"""Brings a database up to this release's tables."""

from importlib import import_module

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, func, select

from tilewise.database import Base, Database
from tilewise.errors import ConflictError

MIGRATION_LOCK = 0x74696C65


def all_tables() -> MetaData:
    for subject in ("accounts", "areas", "imagery", "jobs", "labelling", "models", "projects", "rounds"):
        import_module(f"tilewise.{subject}.tables")
    return Base.metadata


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "tilewise_migrations:.")
    return config


def migrate(database: Database) -> None:
    """Safe to call from several processes at once: one migrates, the others wait."""
    with database.reachable() as connection, connection.begin():
        if connection.dialect.name == "postgresql":
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        if not _is_current(connection):
            command.upgrade(alembic_config(connection), "head")


def require_current(database: Database) -> None:
    with database.reachable() as connection:
        if not _is_current(connection.execution_options(read_only=True)):
            raise ConflictError("The database is empty or from an earlier release. Run `tilewise migrate`.")


def _is_current(connection: Connection) -> bool:
    known = [
        script.revision for script in ScriptDirectory.from_config(alembic_config(connection)).walk_revisions()
    ]
    stored = MigrationContext.configure(connection).get_current_revision()
    if stored not in (None, *known):
        raise ConflictError("The database was written by a later release of Tilewise. Upgrade Tilewise.")
    return stored == known[0]
