"""Scans with the live model. Each scene's is stored as it is done, so a scan resumes where it stopped."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, select

from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene
from tilewise.models.registry import live_model
from tilewise.models.scans import ScanStore
from tilewise_worker.learning.interface import Scan
from tilewise_worker.learning.scans import join_scans
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scenes import for_learning


@dataclass(frozen=True)
class Scanned:
    scenes: Sequence[Scene]
    store: ScanStore

    def joined(self) -> Scan:
        """Every tile of the scenes, in their order."""
        stored = (self.store.read(scene) for scene in self.scenes)
        return join_scans(
            [Scan(**{field.name: arrays[field.name] for field in fields(Scan)}) for arrays in stored]
        )


def scan_scenes(run: Run, wanted: ColumnElement[bool]) -> Scanned:
    service = run.service
    with run.reading() as (db, project):
        model = live_model(db, project_id=project.id)
        key = model.key if model else f"untrained-{hashlib.sha256(project.network.encode()).hexdigest()[:16]}"
        store = ScanStore(service.files, project_id=project.id, key=key)
        scenes = db.scalars(
            select(Scene).filter_by(project_id=project.id).where(wanted).order_by(Scene.id)
        ).all()
        missing = [(scene, tiles.load(db, scene_id=scene.id)) for scene in scenes if not store.has(scene)]

    if missing:
        inside = [np.flatnonzero(stored.roles != "outside") for _, stored in missing]
        scans = learner_for(service, project, model).scan(
            checkpoint_of(service, model) if model else None,
            [for_learning(service.files, scene, stored.windows) for scene, stored in missing],
            progress=run.stage("scanning"),
            rows=inside,
        )
        for (scene, stored), rows, scan in zip(missing, inside, scans, strict=True):
            arrays = {name: _spread(values, rows, len(stored.ids)) for name, values in vars(scan).items()}
            store.write(scene, tile_ids=stored.ids, arrays=arrays)
    return Scanned(scenes, store)


def _spread(values: NDArray[Any], rows: NDArray[np.int64], length: int) -> NDArray[Any]:
    """With zeros for the tiles that were not scanned."""
    spread = np.zeros((length, *values.shape[1:]), values.dtype)
    spread[rows] = values
    return spread
