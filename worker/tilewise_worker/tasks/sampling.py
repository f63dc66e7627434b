"""The sample job: choose the evaluation tiles that analysts are asked to label."""

import numpy as np
from sqlalchemy import select

from tilewise.evaluation import samples
from tilewise.evaluation.schemas import SampleIn
from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene
from tilewise.jobs.attempts import succeed
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scanning import scan_scenes


def draw_sample(run: Run) -> None:
    request, held_out = SampleIn.model_validate(run.attempt.arguments), Scene.evaluation_tiles > 0
    scanned = scan_scenes(run, held_out) if request.tiles else None
    if request.tiles and scanned is None:
        return
    with run.reading() as (db, project):
        scenes = (
            scanned.scenes
            if scanned
            else db.scalars(select(Scene).filter_by(project_id=project.id).where(held_out)).all()
        )
        stored = tiles.join([tiles.load(db, scene_id=scene.id) for scene in scenes])

    scores = scanned.joined().response * stored.coverage if scanned else np.zeros_like(stored.coverage)
    unknown = (stored.roles == "evaluation") & (stored.states == "unlabelled")
    count = int(unknown.sum()) if request.tiles is None else request.tiles
    strata, drawn = samples.draw(scores[unknown], count=count, seed=request.seed)

    with run.storing() as (db, project, job):
        samples.replace(db, project=project, ids=stored.ids[unknown], strata=strata, drawn=drawn)
        succeed(job, summary=f"Queued {len(drawn):,} of {unknown.sum():,} unlabelled evaluation tiles.")
