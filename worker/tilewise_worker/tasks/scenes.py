"""Stored scenes as learning takes them."""

import numpy as np
from numpy.typing import NDArray

from tilewise.files import FileStore
from tilewise.imagery.scenes import raster_paths
from tilewise.imagery.tables import Scene
from tilewise.raster.reader import SceneReader
from tilewise_worker.learning import interface
from tilewise_worker.tasks.array_cache import StoredArrays


def for_learning(files: FileStore, scene: Scene, windows: NDArray[np.int64]) -> interface.Scene:
    return interface.Scene(
        seed=int(scene.content_hash[:8], 16),
        imagery=SceneReader(raster_paths(files, scene), scene.raster),
        windows=windows,
        cache=StoredArrays(files, f"{scene.folder_key}/cache"),
    )
