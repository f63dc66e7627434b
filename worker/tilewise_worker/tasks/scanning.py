"""Scanning stored tiles with the live model. Each piece is stored when done, so a scan resumes."""

import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, select

from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene
from tilewise.models.registry import live_model
from tilewise.models.scans import FRESH, NEVER, LatestScans, ScanStore, Weights
from tilewise_worker.learning import rescanning
from tilewise_worker.learning.grid import Numbering, Rows
from tilewise_worker.learning.interface import Progress
from tilewise_worker.learning.progress import split
from tilewise_worker.learning.scans import blank_scan, join_scans
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scenes import for_learning

PIECE_SECONDS = 5


class Scanning:
    """The tiles of some scenes, and what is known of them."""

    def __init__(self, run: Run, scenes: ColumnElement[bool]) -> None:
        self._service = run.service
        with run.reading() as (db, project):
            self.model = live_model(db, project_id=project.id)
            own = select(Scene).filter_by(project_id=project.id).where(scenes)
            self.scenes = db.scalars(own.order_by(Scene.id)).all()
            each = tiles.load_each(db, scene_ids=[scene.id for scene in self.scenes])
        self.tiles = tiles.join(each)
        self.inside: NDArray[np.bool_] = self.tiles.roles != "outside"
        self.weights = Weights.of(project, self.model)
        self._windows = [part.windows for part in each]
        self._numbering = Numbering([len(part.ids) for part in each])
        self._cells = rescanning.number_cells(self._numbering.scenes, self.tiles.windows)
        densities = np.bincount(self._cells, self.inside).clip(min=1) / np.bincount(self._cells)
        self._density = densities[self._cells]
        self._learner = learner_for(run.service, project, self.model)
        self._store = ScanStore(run.service.files, project_id=project.id)
        self._scan = blank_scan(len(self.inside))
        self._latest = LatestScans(self._store, self.tiles.ids, live=self.weights, into=vars(self._scan))

    @property
    def known(self) -> rescanning.Known:
        scanned_by = self._latest.scanned_by
        return rescanning.Known(self._scan, scanned_by, scanned_by == FRESH, self.tiles.coverage, self._cells)

    @property
    def costs(self) -> NDArray[np.float64]:
        return self._learner.scan_costs(
            self.tiles.windows, seen=self._latest.scanned_by != NEVER, density=self._density
        )

    @property
    def left(self) -> int:
        return int(np.count_nonzero(self.inside & ~self.known.fresh))

    def scan(self, rows: Rows, progress: Progress) -> None:
        """Takes ascending rows. Afterwards, what other workers have scanned meanwhile is known too."""
        if len(rows):
            own = self._numbering.by_scene(rows)
            views = [for_learning(self._service.files, self.scenes[at], self._windows[at]) for at in own]
            checkpoint = checkpoint_of(self._service, self.model) if self.model else None
            with self._service.files.holding():  # for this piece alone, or a cache would keep the whole pool
                scans = list(
                    self._learner.scan(checkpoint, views, progress=progress, rows=list(own.values()))
                )
            self._store.write(self.weights, self.tiles.ids[rows], vars(join_scans(scans)))
        self._latest.refresh()

    def scan_rest(
        self, wanted: NDArray[np.bool_], progress: Progress, *, part: int = 0, parts: int = 1
    ) -> Iterator[None]:
        """Yields after each piece. Pieces grow or shrink to take a few seconds each."""
        allowance, total = 1.0, int(wanted.sum())
        while left := int(np.count_nonzero(wanted & ~self.known.fresh)):
            rows = rescanning.between_rankings(
                self.known, self.costs, wanted=wanted, allowance=allowance, part=part, parts=parts
            )
            start = time.monotonic()
            self.scan(rows, split(progress, [total - left, len(rows), left - len(rows)])[1])
            took = max(time.monotonic() - start, 1e-3)
            allowance = float(np.clip(allowance * min(PIECE_SECONDS / took, 4), 0.1, 100))
            yield

    def delete_outdated(self) -> None:
        self._latest.delete_outdated()
