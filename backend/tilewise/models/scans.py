"""Scans in the file store: one file for each scene, under the key of the weights that made it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError
from tilewise.files import FileStore
from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene, Tile
from tilewise.projects.tables import Project

Arrays = dict[str, NDArray[Any]]


class ScanStore:
    def __init__(self, files: FileStore, *, project_id: int, key: str) -> None:
        self.key = key
        self._files = files
        self._folder = f"projects/{project_id}/scans"

    def has(self, scene: Scene) -> bool:
        return self._files.exists(self._key_of(scene))

    def read(self, scene: Scene) -> Arrays:
        return load(self._files.path(self._key_of(scene)).read_bytes())

    def write(self, scene: Scene, *, tile_ids: NDArray[np.int64], arrays: Mapping[str, NDArray[Any]]) -> None:
        named = {
            name: np.ascontiguousarray(array) for name, array in {**arrays, "tile_ids": tile_ids}.items()
        }
        with self._files.writing(self._key_of(scene)) as partial:
            partial.write_bytes(save(named))

    def delete_others(self) -> None:
        for folder in set(self._files.folders_in(self._folder)) - {f"{self._folder}/{self.key}"}:
            self._files.delete_folder(folder)

    def _key_of(self, scene: Scene) -> str:
        return f"{self._folder}/{self.key}/{scene.key}{scene.outside_hash}.safetensors"


def similar_tiles(db: Session, files: FileStore, *, project: Project, tile: Tile, count: int) -> list[Tile]:
    store = ScanStore(files, project_id=project.id, key=project.scan_key or "")
    home = db.get_one(Scene, tile.scene_id)
    if not project.scan_key or not store.has(home):
        raise ConflictError(f"{home.name} has not been scanned. Pool scenes are, when a round is chosen.")
    scan = store.read(home)
    wanted = scan["embedding"][np.searchsorted(scan["tile_ids"], tile.id)].astype(np.float32)

    nearest: list[tuple[float, int]] = []
    for scene in db.scalars(select(Scene).filter_by(project_id=project.id).where(Scene.pool_tiles > 0)).all():
        if store.has(scene):
            stored = tiles.load(db, scene_id=scene.id)
            rows = (stored.roles == "pool") & (stored.states == "unlabelled") & (stored.ids != tile.id)
            distances = np.linalg.norm(store.read(scene)["embedding"][rows] - wanted, axis=1)
            best = np.argsort(distances)[:count]
            nearest += zip(distances[best].tolist(), stored.ids[rows][best].tolist(), strict=True)
    return [db.get_one(Tile, tile_id) for _, tile_id in sorted(nearest)[:count]]
