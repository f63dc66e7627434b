"""Scans with the live model, in parts. Each is stored when done, so a scan resumes and can be shared out."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import compress

import numpy as np
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from tilewise.files import FileStore
from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene
from tilewise.imagery.tiles import TileArrays
from tilewise.jobs import presence
from tilewise.jobs.attempts import succeed
from tilewise.jobs.queueing import enqueue, requeue
from tilewise.models.registry import live_model
from tilewise.models.scans import ScanStore
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise_worker.learning.grid import Rows, group_by_cell
from tilewise_worker.learning.interface import Scan
from tilewise_worker.learning.scans import join_scans
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scenes import for_learning

PART_SIDE = 8192
"""In pixels. A multiple of the regions whose features are cached, so that no two parts compute the same."""
SHARDS_A_WORKER = 4
"""More than one, so that a fast worker takes over from a slow one."""
LEAST_SHARD_PIXELS = 2**21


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


@dataclass(frozen=True)
class _Part:
    scene: Scene
    tiles: TileArrays
    rows: Rows
    name: str | None
    """None if it is all that there is to scan of its scene."""

    @property
    def pixels(self) -> int:
        return int(self.tiles.windows[self.rows, 2:].prod(axis=1).sum())


def scan_scenes(run: Run, wanted: ColumnElement[bool]) -> Scanned | None:
    """None if the work has been shared out. The job is then back in the queue, behind its shards."""
    with run.reading() as (db, project):
        model, store = _live_scans(db, run.service.files, project)
        scenes = db.scalars(
            select(Scene).filter_by(project_id=project.id).where(wanted).order_by(Scene.id)
        ).all()
        parts = [part for scene in scenes if not store.has(scene) for part in _parts(db, scene)]
        workers = len(presence.serving(db, queue="model"))

    missing = [part for part in parts if not (part.name and store.has(part.scene, part.name))]
    # Once only: what a shard failed to do is done here, where a failure shows as this job's own.
    if workers > 1 and run.attempt.arguments.get("shared_out") != store.key:
        shards = _shards(missing, most=SHARDS_A_WORKER * workers)
        if len(shards) > 1:
            _share_out(run, shards, key=store.key)
            return None
    _scan(run, project, model, store, missing)
    for scene in {part.scene for part in parts if part.name}:
        store.join(scene, [part.name for part in parts if part.scene is scene and part.name])
    return Scanned(scenes, store)


def scan_shard(run: Run) -> None:
    names = {(scene_id, name) for scene_id, name in run.attempt.arguments["parts"]}
    with run.reading() as (db, project):
        model, store = _live_scans(db, run.service.files, project)
        scenes = [db.get_one(Scene, scene_id) for scene_id in sorted({scene_id for scene_id, _ in names})]
        parts = [part for scene in scenes for part in _parts(db, scene) if (scene.id, part.name) in names]

    _scan(run, project, model, store, [part for part in parts if not store.has(part.scene, part.name)])
    with run.storing() as (_, _, job):
        succeed(job, summary=f"Scanned {sum(len(part.rows) for part in parts):,} tiles.")


def _live_scans(db: Session, files: FileStore, project: Project) -> tuple[Model | None, ScanStore]:
    model = live_model(db, project_id=project.id)
    key = model.key if model else f"untrained-{hashlib.sha256(project.network.encode()).hexdigest()[:16]}"
    return model, ScanStore(files, project_id=project.id, key=key)


def _parts(db: Session, scene: Scene) -> Iterator[_Part]:
    stored = tiles.load(db, scene_id=scene.id)
    inside = np.flatnonzero(stored.roles != "outside")
    cells = group_by_cell(stored.windows[inside], PART_SIDE)
    for (column, row), places in cells.items():
        yield _Part(scene, stored, inside[places], f"{column}-{row}" if len(cells) > 1 else None)


def _shards(parts: Sequence[_Part], *, most: int) -> list[list[_Part]]:
    """Runs of parts of about equal size, so that a host needs few scenes."""
    sizes = np.array([part.pixels for part in parts], np.int64)
    count = max(min(most, sizes.sum() // LEAST_SHARD_PIXELS), 1)
    places = (np.cumsum(sizes) - sizes) * count // max(sizes.sum(), 1)
    return [list(compress(parts, places == place)) for place in np.unique(places)]


def _share_out(run: Run, shards: Sequence[Sequence[_Part]], *, key: str) -> None:
    with run.storing() as (db, project, job):
        for number, shard in enumerate(shards, start=1):
            enqueue(
                db,
                project_id=project.id,
                kind="scan",
                subject=f"{job.subject}, part {number} of {len(shards)}",
                arguments={"parts": [(part.scene.id, part.name) for part in shard]},
            )
        job.arguments = job.arguments | {"shared_out": key}
        requeue(db, job)


def _scan(run: Run, project: Project, model: Model | None, store: ScanStore, parts: Sequence[_Part]) -> None:
    if not parts:
        return
    views = {part.scene: part.tiles.windows for part in parts}
    scenes = {scene: for_learning(run.service.files, scene, windows) for scene, windows in views.items()}
    scans = learner_for(run.service, project, model).scan(
        checkpoint_of(run.service, model) if model else None,
        [scenes[part.scene] for part in parts],
        progress=run.stage("scanning"),
        rows=[part.rows for part in parts],
    )
    for part, scan in zip(parts, scans, strict=True):
        store.write(part.scene, part.name, rows=part.rows, arrays=vars(scan))
