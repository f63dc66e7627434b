"""Transactions on SQLite or Postgres."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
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
    make_url,
)
from sqlalchemy.exc import DatabaseError, DBAPIError
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from tilewise import engines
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
        self._one_writer = url.get_backend_name() == "sqlite"
        connect = engines.sqlite if self._one_writer else engines.postgres
        self.engine, self._reader, self._glancer = connect(url)
        self._turns: defaultdict[int | None, threading.Lock] = defaultdict(threading.Lock)

    def close(self) -> None:
        self.engine.dispose()
        self._glancer.dispose()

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

    def glancing(self) -> AbstractContextManager[Connection]:
        """For a single query, which needs no transaction around it."""
        return self._glancer.connect()

    @contextmanager
    def writing(self, *, locking: int | None = None) -> Iterator[Session]:
        """A transaction that commits when the block ends, or rolls back if it raises.

        `locking` is the project whose lock it will take. Threads that want the same queue here, holding no
        connection: SQLite makes its waiting writers poll, and Postgres lets latecomers overtake.
        """
        turn = self._turns[None] if self._one_writer else self._turns[locking] if locking else nullcontext()
        with turn, Session(self.engine, expire_on_commit=False) as db, db.begin():
            yield db


def insert_many(db: Session, table: str, columns: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """By the driver's quickest way. It takes plain numbers and text, and applies only server defaults."""
    connection, target = db.connection(), f"{table} ({', '.join(columns)})"
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * len(columns))
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", list(rows))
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
