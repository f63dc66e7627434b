"""The suggest job: machine-made answers for some tiles of a change project."""

from itertools import groupby

import numpy as np
from sqlalchemy import select

from tilewise.imagery.tables import Scene, Tile
from tilewise.jobs.attempts import succeed
from tilewise.labelling import suggestions
from tilewise_worker.learning.change.rule import suggest
from tilewise_worker.learning.progress import split
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scenes import for_learning


def suggest_labels(run: Run) -> None:
    limits = dict(run.attempt.arguments)
    with run.reading() as (db, _):
        rows = db.execute(
            select(Scene, Tile).join(Tile).where(Tile.id.in_(limits.pop("tiles"))).order_by(Scene.id)
        )
        by_scene = {
            scene: [tile for _, tile in pairs] for scene, pairs in groupby(rows, key=lambda row: row[0])
        }

    changed: dict[int, bool] = {}
    reports = split(run.stage("comparing"), [len(own) for own in by_scene.values()])
    for (scene, own), progress in zip(by_scene.items(), reports, strict=True):
        windows = np.array([[tile.x, tile.y, tile.width, tile.height] for tile in own])
        answers = suggest(
            for_learning(run.service.files, scene, windows).imagery, windows, **limits, progress=progress
        )
        changed.update(zip((tile.id for tile in own), answers.tolist(), strict=True))

    with run.storing() as (db, project, job):
        stored = suggestions.store(db, project=project, changed=changed)
        succeed(job, summary=f"Gave {stored:,} tiles a machine-made label.")
