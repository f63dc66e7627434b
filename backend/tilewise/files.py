"""The file store. Keys are made by the service, never by a user, and what a key holds never changes."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

PARTIAL = "partial"
ABANDONED = timedelta(days=1)
SCRATCH = "scratch"
LONGEST_JOB = timedelta(days=7)


def new_key() -> str:
    return secrets.token_hex(16)


class StoredFile(NamedTuple):
    key: str
    written_at: datetime


class FileStore:
    """In a folder."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, key: str) -> Path:
        """Where to read a file. Nothing is there if the store has no such key."""
        return self.root / key

    def exists(self, key: str) -> bool:
        return (self.root / key).is_file()

    def under(self, folder_key: str) -> Iterator[StoredFile]:
        for path in (self.root / folder_key).rglob("*"):
            with suppress(FileNotFoundError):
                if path.is_file():
                    written_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
                    yield StoredFile(path.relative_to(self.root).as_posix(), written_at)

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        """Yield a path to write to. The file appears under its key whole, or not at all."""
        with self._arriving(key) as partial:
            yield partial

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder on this host, for work that may outlast a partial file's day."""
        (self.root / SCRATCH).mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self.root / SCRATCH) as folder:
            yield Path(folder)

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Every path that is asked for within this stays readable until its end."""
        yield

    def check(self) -> None:
        """Raises unless a file can be written."""
        with self.writing("writable") as partial:
            partial.write_bytes(b"yes")

    def delete(self, key: str) -> None:
        (self.root / key).unlink(missing_ok=True)

    def delete_folder(self, folder_key: str) -> None:
        shutil.rmtree(self.root / folder_key, ignore_errors=True)

    def folders_in(self, folder_key: str) -> list[str]:
        return [f"{folder_key}/{folder.name}" for folder in (self.root / folder_key).glob("*/")]

    def delete_older(self, folder_key: str, *, than: timedelta) -> None:
        for file in self.under(folder_key):
            if file.written_at < datetime.now(UTC) - than:
                self.delete(file.key)

    def delete_abandoned(self) -> None:
        """What killed processes left half written on this host."""
        FileStore(self.root).delete_older(PARTIAL, than=ABANDONED)
        FileStore(self.root).delete_older(SCRATCH, than=LONGEST_JOB)

    @contextmanager
    def _arriving(self, key: str) -> Iterator[Path]:
        final = self.root / key
        partial = self.root / PARTIAL / f"{new_key()}{final.suffix}"
        partial.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            final.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(final)
            _sync_names(final.parent)
        finally:
            partial.unlink(missing_ok=True)


def _sync_names(folder: Path) -> None:
    """Or a power cut could undo a rename that the database already relies on."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
