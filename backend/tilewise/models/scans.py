"""Scans in the file store: one file for each scene, under the key of the weights that made it."""

from collections.abc import Mapping, Sequence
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

    def has(self, scene: Scene, part: str | None = None) -> bool:
        return self._files.exists(self._key_of(scene, part))

    def read(self, scene: Scene) -> Arrays:
        """For each of its tiles, in order; zeros for those that lie outside the project's areas."""
        arrays = self._load(scene, None)
        rows = arrays.pop("rows")
        spread = {
            name: np.zeros((scene.tile_count, *values.shape[1:]), values.dtype)
            for name, values in arrays.items()
        }
        for name, values in arrays.items():
            spread[name][rows] = values
        return spread

    def write(
        self, scene: Scene, part: str | None, *, rows: NDArray[np.intp], arrays: Mapping[str, NDArray[Any]]
    ) -> None:
        """`rows` are the scanned tiles' places among those of the scene."""
        named = {name: np.ascontiguousarray(array) for name, array in {**arrays, "rows": rows}.items()}
        with self._files.writing(self._key_of(scene, part)) as partial:
            partial.write_bytes(save(named))

    def join(self, scene: Scene, parts: Sequence[str]) -> None:
        pieces = [self._load(scene, part) for part in parts]
        arrays = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
        self.write(scene, None, rows=arrays.pop("rows"), arrays=arrays)
        for part in parts:
            self._files.delete(self._key_of(scene, part))

    def delete_others(self) -> None:
        for folder in set(self._files.folders_in(self._folder)) - {f"{self._folder}/{self.key}"}:
            self._files.delete_folder(folder)

    def _load(self, scene: Scene, part: str | None) -> Arrays:
        return load(self._files.path(self._key_of(scene, part)).read_bytes())

    def _key_of(self, scene: Scene, part: str | None) -> str:
        name = "-".join(filter(None, [scene.key, scene.outside_hash, part]))
        return f"{self._folder}/{self.key}/{name}.safetensors"


def similar_tiles(db: Session, files: FileStore, *, project: Project, tile: Tile, count: int) -> list[Tile]:
    store = ScanStore(files, project_id=project.id, key=project.scan_key or "")
    home = db.get_one(Scene, tile.scene_id)
    if not project.scan_key or not store.has(home):
        raise ConflictError(f"{home.name} has not been scanned. Pool scenes are, when a round is chosen.")
    if tile.role == "outside":
        raise ConflictError("This tile lies outside the project's areas, so it has not been scanned.")
    row = np.searchsorted(tiles.load(db, scene_id=home.id).ids, tile.id)
    wanted = store.read(home)["embedding"][row].astype(np.float32)

    nearest: list[tuple[float, int]] = []
    for scene in db.scalars(select(Scene).filter_by(project_id=project.id).where(Scene.pool_tiles > 0)).all():
        if store.has(scene):
            stored = tiles.load(db, scene_id=scene.id)
            rows = (stored.roles == "pool") & (stored.states == "unlabelled") & (stored.ids != tile.id)
            distances = np.linalg.norm(store.read(scene)["embedding"][rows] - wanted, axis=1)
            best = np.argsort(distances)[:count]
            nearest += zip(distances[best].tolist(), stored.ids[rows][best].tolist(), strict=True)
    return [db.get_one(Tile, tile_id) for _, tile_id in sorted(nearest)[:count]]
