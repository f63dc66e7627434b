"""Stored scenes as learning takes them."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tilewise.files import FileStore
from tilewise.imagery.scenes import raster_paths
from tilewise.imagery.tables import Scene
from tilewise.raster.reader import SceneReader
from tilewise_worker.learning import interface
from tilewise_worker.tasks.array_cache import StoredArrays


class _FetchedWhenRead:
    """Where features are cached, a worker may never need the rasters, which can be a large download."""

    def __init__(self, files: FileStore, scene: Scene) -> None:
        self._files, self._scene, self._raster = files, scene, scene.raster
        self.width, self.height = self._raster.width, self._raster.height

    @cached_property
    def _reader(self) -> SceneReader:
        return SceneReader(raster_paths(self._files, self._scene), self._raster)

    def read(self, x: int, y: int, width: int, height: int) -> NDArray[np.uint8]:
        return self._reader.read(x, y, width, height)


def for_learning(files: FileStore, scene: Scene, windows: NDArray[np.int64]) -> interface.Scene:
    return interface.Scene(
        seed=int(scene.content_hash[:8], 16),
        imagery=_FetchedWhenRead(files, scene),
        windows=windows,
        cache=StoredArrays(files, f"{scene.folder_key}/cache"),
    )
