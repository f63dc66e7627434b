"""Connections to SQLite and to Postgres."""

import sqlite3
import time
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import InvalidatePoolError
from sqlalchemy.pool import ConnectionPoolEntry

TRUSTED_SECONDS = 0.5
"""A connection that was in use this lately is not tested first. No server restarts so quickly."""

# Parameters are labels and hashes, which must stay out of the log.
_engine = partial(create_engine, pool_size=10, pool_use_lifo=True, hide_parameters=True)


class Engines(NamedTuple):
    writer: Engine
    reader: Engine
    """Its transactions each see one snapshot."""
    glancer: Engine
    """It begins no transaction."""


def sqlite(url: URL) -> Engines:
    engine = _engine(url, connect_args={"timeout": 60}, max_overflow=-1)
    event.listen(engine, "connect", _configure_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return Engines(engine, engine.execution_options(read_only=True), engine.execution_options(glance=True))


def postgres(url: URL) -> Engines:
    """Writers have their own pool: a reader's rollback makes psycopg drop its prepared statements."""
    pool = partial(_engine, url.set(drivername="postgresql+psycopg"), connect_args={"connect_timeout": 10})
    writer, glancer = pool(pool_size=5, max_overflow=5), pool(max_overflow=5, isolation_level="AUTOCOMMIT")
    for engine in (writer, glancer):
        event.listen(engine, "connect", _configure_postgres)
        event.listen(engine, "checkin", _note_use)
        event.listen(engine, "checkout", partial(_test_if_idle, engine))
    return Engines(writer, glancer.execution_options(isolation_level="REPEATABLE READ"), glancer)


def _configure_postgres(connection: Any, _entry: ConnectionPoolEntry) -> None:
    """Until its statistics know a new project, Postgres would merge its queue with every project's tiles."""
    connection.execute("SET enable_mergejoin = off")
    connection.commit()


def _configure_sqlite(connection: sqlite3.Connection, _entry: ConnectionPoolEntry) -> None:
    connection.isolation_level = None  # _begin_sqlite starts transactions, not the driver
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    options = connection.get_execution_options()
    if not options.get("glance"):
        connection.exec_driver_sql("BEGIN" if options.get("read_only") else "BEGIN IMMEDIATE")


def _note_use(connection: Any, entry: ConnectionPoolEntry) -> None:
    if connection is not None:
        entry.info["used_at"] = time.time()


def _test_if_idle(engine: Engine, connection: Any, entry: ConnectionPoolEntry, _proxy: object) -> None:
    """The pool then makes new connections, so that no request learns of a restart."""
    if "used_at" in entry.info and time.time() - entry.info["used_at"] > TRUSTED_SECONDS:
        try:
            engine.dialect.do_ping(connection)
        except connection.OperationalError as error:
            raise InvalidatePoolError from error
