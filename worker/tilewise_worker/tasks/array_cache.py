"""Arrays that are computed once and then read from a folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewise.files import FileStore


class FolderCache:
    def __init__(self, folder: Path) -> None:
        self._files = FileStore(folder)

    def get(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        key = f"{name}.npy"
        if self._files.path(key).exists():
            return np.asarray(np.load(self._files.path(key)))
        array = compute()
        with self._files.writing(key) as partial:
            np.save(partial, array)
        return array
