"""The parts that every Tilewise process connects to."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from tilewise.database import Database
from tilewise.files import FileStore
from tilewise.jobs.broker import Broker
from tilewise.jobs.queueing import queues_to_wake
from tilewise.settings import Settings


class Service:
    def __init__(self, settings: Settings) -> None:
        settings.data.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.settings = settings
        self.database = Database(settings.database_url or settings.data / "tilewise.db")
        self.files = _file_store(settings)
        self.broker = Broker(settings)

    @contextmanager
    def transaction(self, *, locking: int | None = None) -> Iterator[Session]:
        """A transaction that, once committed, wakes a worker for each job it queued."""
        with self.database.writing(locking=locking) as db:
            yield db
        for queue in queues_to_wake(db):
            self.broker.wake(queue)


def _file_store(settings: Settings) -> FileStore:
    if settings.files_url is None:
        return FileStore(settings.data / "files")
    from tilewise.bucket import BucketStore  # boto3 is slow to import

    return BucketStore(settings.files_url, cache=settings.data / "cache", cache_bytes=settings.cache_bytes)
