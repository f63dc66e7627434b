"""A bounded pool of open stored rasters, shared by all the readers of a process."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rasterio.io import DatasetReader

from tilewise.raster.gdal import gdal_environment, open_dataset

MAX_IDLE_HANDLES = 32


class _Key(NamedTuple):
    path: Path
    level: int
    version: tuple[int, int]
    """A file that was replaced is opened again."""
    process: int
    """A forked child must not share its parent's file position."""


_lock = threading.Lock()
_idle: list[tuple[_Key, DatasetReader]] = []
"""Least recently used first."""


@contextmanager
def borrow(path: Path, *, level: int) -> Iterator[DatasetReader]:
    """One level of a stored raster, for this thread alone: GDAL's handles are not thread-safe."""
    status = path.stat()
    key = _Key(path, level, (status.st_ino, status.st_mtime_ns), os.getpid())
    dataset = _take(key) or _open(path, level)
    try:
        yield dataset
    finally:
        with _lock:
            _idle.append((key, dataset))
            if len(_idle) > MAX_IDLE_HANDLES:
                _idle.pop(0)[1].close()


def release(path: Path) -> None:
    """Close a file's idle handles, so that it can be deleted."""
    with _lock:
        for index in reversed(range(len(_idle))):
            if _idle[index][0].path == path:
                _idle.pop(index)[1].close()


def _take(key: _Key) -> DatasetReader | None:
    with _lock:
        for index in reversed(range(len(_idle))):
            if _idle[index][0] == key:
                return _idle.pop(index)[1]
    return None


def _open(path: Path, level: int) -> DatasetReader:
    with gdal_environment():
        return open_dataset(path, OVERVIEW_LEVEL=level - 1) if level else open_dataset(path)
