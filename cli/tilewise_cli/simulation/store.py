"""Ingested scenes in a folder, where a later run finds them by their content."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from tilewise.files import FileStore
from tilewise.raster.description import SceneDescription
from tilewise.raster.ingest import ingest_scene
from tilewise.raster.reader import SceneReader
from tilewise.raster.source import Source
from tilewise_worker.learning.interface import Scene
from tilewise_worker.tasks.array_cache import StoredArrays


class SceneStore:
    def __init__(self, folder: Path, *, tile_size: int, readers: ExitStack) -> None:
        """Closing `readers` lets go of the stored files."""
        self._folder = folder
        self._tile_size = tile_size
        self._readers = readers

    def load(self, sources: Sequence[Source]) -> tuple[Scene, SceneDescription, NDArray[np.float32]]:
        """The scene, its description and the coverage of its tiles."""
        digest = _digest(sources)
        folder = self._folder / f"{digest}-{self._tile_size}"
        folder.mkdir(parents=True, exist_ok=True)
        rasters = [folder / f"date-{date}.tif" for date in range(len(sources))]
        tiles, description = folder / "tiles.npz", folder / "description.json"
        with FileLock(folder / "lock"):
            if not description.exists():
                ingested = ingest_scene(sources, rasters, tile_size=self._tile_size, progress=lambda _: None)
                np.savez(tiles, windows=ingested.tiles.windows, coverage=ingested.tiles.coverage)
                unfinished = description.with_suffix(".part")
                unfinished.write_text(ingested.description.model_dump_json(), encoding="utf-8")
                unfinished.replace(description)
        described = SceneDescription.model_validate_json(description.read_bytes())
        reader = SceneReader(rasters, described)
        self._readers.enter_context(reader)
        with np.load(tiles) as grid:
            scene = Scene(
                int(digest[:15], 16), reader, grid["windows"], StoredArrays(FileStore(folder), "arrays")
            )
            return scene, described, grid["coverage"]


def _digest(sources: Sequence[Source]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        with source.path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]
