"""The sample job: choose the evaluation tiles that analysts are asked to label."""

import numpy as np

from tilewise.evaluation import samples
from tilewise.evaluation.schemas import SampleIn
from tilewise.imagery.tables import Scene
from tilewise.jobs.attempts import succeed
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scanning import Scanning


def draw_sample(run: Run) -> None:
    request = SampleIn.model_validate(run.attempt.arguments)
    scanning = Scanning(run, Scene.evaluation_tiles > 0)
    stored, scores = scanning.tiles, np.zeros_like(scanning.tiles.coverage)
    unknown = (stored.roles == "evaluation") & (stored.states == "unlabelled")
    if request.tiles:
        list(scanning.scan_rest(unknown, run.stage("scanning")))
        scores = scanning.known.scan.response * stored.coverage
    count = int(unknown.sum()) if request.tiles is None else request.tiles
    strata, drawn = samples.draw(scores[unknown], count=count, seed=request.seed)

    with run.storing() as (db, project, job):
        samples.replace(db, project=project, ids=stored.ids[unknown], strata=strata, drawn=drawn)
        succeed(job, summary=f"Queued {len(drawn):,} of {unknown.sum():,} unlabelled evaluation tiles.")
