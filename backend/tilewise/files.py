"""The file store. Keys are made by the service, never by a user."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

PARTIAL = "partial"
ABANDONED = timedelta(days=1)


def new_key() -> str:
    return secrets.token_hex(16)


class FileStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, key: str) -> Path:
        return self.root / key

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        """Yield a path to write to. The file appears under its key whole, or not at all."""
        final = self.path(key)
        final.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path(PARTIAL) / f"{new_key()}{final.suffix}"
        partial.parent.mkdir(exist_ok=True)
        try:
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)

    def check(self) -> None:
        """Raises unless a file can be written."""
        with self.writing("writable") as partial:
            partial.touch()

    def delete(self, key: str) -> None:
        self.path(key).unlink(missing_ok=True)

    def keep_only(self, folder_key: str, name: str) -> None:
        """Delete every folder under `folder_key` but the one named."""
        for folder in self.path(folder_key).glob("*"):
            if folder.name != name:
                shutil.rmtree(folder, ignore_errors=True)

    def delete_abandoned(self) -> None:
        """What killed processes left half written."""
        self.delete_older(PARTIAL, than=ABANDONED)

    def delete_older(self, folder_key: str, *, than: timedelta) -> None:
        for path in self.path(folder_key).rglob("*"):
            with suppress(FileNotFoundError):
                if path.is_file() and path.stat().st_mtime < time.time() - than.total_seconds():
                    path.unlink()
