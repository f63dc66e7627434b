"""Transactions on SQLite or Postgres."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal

import shapely
from shapely import MultiPolygon
from sqlalchemy import (
    JSON,
    URL,
    Connection,
    DateTime,
    Dialect,
    LargeBinary,
    MetaData,
    String,
    Table,
    TypeDecorator,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.exc import DatabaseError, DBAPIError
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from tilewise.errors import UnavailableError


def now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite forgets time zones, so moments go in and come out as UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class StoredOutline(TypeDecorator[MultiPolygon]):
    """As WKB."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: MultiPolygon | None, dialect: Dialect) -> bytes | None:
        return None if value is None else bytes(shapely.to_wkb(value))

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> MultiPolygon | None:
        return shapely.from_wkb(value)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UtcDateTime,
        Literal: String,
        list[str]: JSON,
        list[int]: JSON,
        dict[str, Any]: JSON(none_as_null=True),
    }


class Row(Base):
    __abstract__ = True

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)

    @classmethod
    def __table_cls__(cls, *arguments: Any, **options: Any) -> Table:
        """SQLite would otherwise give a deleted row's id, and so whatever still names it, to the next."""
        return Table(*arguments, **options, sqlite_autoincrement=True)


class Database:
    def __init__(self, place: str | Path) -> None:
        """Takes a Postgres URL, or the path of a SQLite file."""
        url = URL.create("sqlite", database=str(place)) if isinstance(place, Path) else make_url(place)
        # Parameters are labels and hashes, which must stay out of the log.
        engine = partial(create_engine, pool_size=10, hide_parameters=True)
        self._writer_turn: AbstractContextManager[object]
        if url.get_backend_name() == "sqlite":
            self.engine = engine(url, connect_args={"timeout": 60}, max_overflow=-1)
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
            self._reader = self.engine.execution_options(read_only=True)
            # SQLite makes waiting writers poll; threads of one process queue here instead.
            self._writer_turn = threading.Lock()
        else:
            url = url.set(drivername="postgresql+psycopg")
            self.engine = engine(
                url, pool_pre_ping=True, max_overflow=10, connect_args={"connect_timeout": 10}
            )
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
            self._writer_turn = nullcontext()

    def close(self) -> None:
        self.engine.dispose()

    def reachable(self) -> Connection:
        """A connection, or an error for whoever is starting the service."""
        try:
            return self.engine.connect()
        except DatabaseError as error:
            cause = str(error.orig).splitlines()[0]
            raise UnavailableError(
                f"The database {self.engine.url.set(query={})} cannot be opened: {cause}"
            ) from error

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """One consistent snapshot, which blocks no writer."""
        with Session(self._reader) as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """A transaction that commits when the block ends, or rolls back if it raises."""
        with self._writer_turn, Session(self.engine, expire_on_commit=False) as db, db.begin():
            yield db


def insert_many(db: Session, table: str, columns: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """By the driver's quickest way, which takes plain numbers and text, and knows only the table's defaults."""
    connection, target = db.connection(), f"{table} ({', '.join(columns)})"
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(
            f"INSERT INTO {target} VALUES ({', '.join('?' * len(columns))})", list(rows)
        )
        return
    driver = connection.connection.driver_connection
    assert driver is not None
    statement = f"COPY {target} FROM STDIN"
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except driver.Error as error:
        raise DBAPIError.instance(statement, None, error, driver.Error) from error


def _configure_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # _begin_sqlite starts transactions, not the driver
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    read_only = connection.get_execution_options().get("read_only")
    connection.exec_driver_sql("BEGIN" if read_only else "BEGIN IMMEDIATE")
