"""The file store in an S3 bucket. Files never change, so each host reads through a cache on its disk."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit
from zlib import crc32

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError
from filelock import FileLock

from tilewise.files import PARTIAL, SCRATCH, FileStore, StoredFile

IN_USE_SECONDS = 3600
"""A file that was asked for this lately stays, even in a cache that is over its size."""
RENEW_SECONDS = 600
TRIM_SECONDS = 60
_LOCKS = 64
_NOT_COPIES = {PARTIAL, SCRATCH, "locks"}


class BucketStore(FileStore):
    def __init__(self, url: str, *, cache: Path, cache_bytes: int) -> None:
        """Credentials, region and endpoint come from the usual AWS_* variables and files."""
        super().__init__(cache)
        address = urlsplit(url)
        self._bucket, self._prefix = address.netloc, f"{address.path.strip('/')}/".lstrip("/")
        self._s3 = boto3.client("s3", config=Config(connect_timeout=5, retries={"mode": "standard"}))
        self._cache_bytes = cache_bytes
        self._next_trim = 0.0
        self._held: list[set[Path]] = []

    def path(self, key: str) -> Path:
        local = self.root / key
        if not local.exists():
            self._fetch(key)
        _mark_used(local)
        if self._held:
            self._held[-1].add(local)
        return local

    @contextmanager
    def holding(self) -> Iterator[None]:
        """A job may come to a scene hours after it asked for it, and any process of the host may trim."""
        held: set[Path] = set()
        done = threading.Event()

        def renew() -> None:
            while not done.wait(RENEW_SECONDS):
                for local in held.copy():
                    _mark_used(local)

        self._held.append(held)
        threading.Thread(target=renew, name="holding", daemon=True).start()
        try:
            yield
        finally:
            done.set()
            self._held.pop()

    def exists(self, key: str) -> bool:
        try:
            self._s3.head_object(Bucket=self._bucket, Key=self._prefix + key)
        except ClientError as error:
            if error.response["Error"]["Code"] != "404":
                raise
            return False
        return True

    def under(self, folder_key: str) -> Iterator[StoredFile]:
        pages = self._s3.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self._bucket, Prefix=f"{self._prefix}{folder_key}/"):
            for found in page.get("Contents", []):
                yield StoredFile(found["Key"].removeprefix(self._prefix), found["LastModified"])

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        self._trim_when_due()
        with self._arriving(key) as partial:
            yield partial
            self._s3.upload_file(str(partial), self._bucket, self._prefix + key)

    def delete(self, key: str) -> None:
        self._s3.delete_object(Bucket=self._bucket, Key=self._prefix + key)
        super().delete(key)

    def delete_folder(self, folder_key: str) -> None:
        for file in list(self.under(folder_key)):
            self.delete(file.key)
        super().delete_folder(folder_key)

    def folders_in(self, folder_key: str) -> list[str]:
        pages = self._s3.get_paginator("list_objects_v2")
        return [
            found["Prefix"].removeprefix(self._prefix).rstrip("/")
            for page in pages.paginate(
                Bucket=self._bucket, Prefix=f"{self._prefix}{folder_key}/", Delimiter="/"
            )
            for found in page.get("CommonPrefixes", [])
        ]

    def trim(self, *, in_use_seconds: float = IN_USE_SECONDS) -> None:
        """Drop what was used longest ago, until the cache is within its size."""
        self.delete_abandoned()
        cached = []
        for path in self.root.rglob("*"):
            with suppress(FileNotFoundError):
                if path.is_file() and path.relative_to(self.root).parts[0] not in _NOT_COPIES:
                    status = path.stat()
                    cached.append((max(status.st_atime, status.st_mtime), status.st_size, path))
        excess = sum(size for _, size, _ in cached) - self._cache_bytes
        for used_at, size, path in sorted(cached):
            if excess > 0 and used_at < time.time() - in_use_seconds:
                path.unlink(missing_ok=True)
                excess -= size

    def _fetch(self, key: str) -> None:
        self._trim_when_due()
        # A map asks for dozens of a scene's blocks at once, and one download must serve them all.
        with FileLock(self.root / "locks" / f"{crc32(key.encode()) % _LOCKS}.lock"):
            if not (self.root / key).exists() and self.exists(key):
                with self._arriving(key) as partial:
                    self._s3.download_file(self._bucket, self._prefix + key, str(partial))

    def _trim_when_due(self) -> None:
        if time.monotonic() >= self._next_trim:
            self._next_trim = time.monotonic() + TRIM_SECONDS
            self.trim()


def _mark_used(local: Path) -> None:
    """Disks are often mounted not to record reads."""
    with suppress(FileNotFoundError):
        os.utime(local, ns=(time.time_ns(), local.stat().st_mtime_ns))
