"""Arrays that are computed once and then read from a file store."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewise.files import FileStore


class StoredArrays:
    def __init__(self, files: FileStore, folder_key: str) -> None:
        self._files = files
        self._folder_key = folder_key

    def get(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        key = f"{self._folder_key}/{name}.npy"
        if (path := self._files.path(key)).exists():
            return np.asarray(np.load(path, mmap_mode="r"))
        array = compute()
        with self._files.writing(key) as partial:
            np.save(partial, array)
        return array
