"""The predict job: what a model finds in one whole scene."""

import numpy as np

from tilewise.browsing.schemas import PredictionsOut
from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene
from tilewise.labelling.schemas import ProposalOut
from tilewise.models.tables import Model
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.masks import outline_of
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scenes import for_learning


def predict(run: Run) -> None:
    with run.reading() as (db, project):
        model = db.get_one(Model, run.attempt.arguments["model_id"])
        scene = db.get_one(Scene, run.attempt.arguments["scene_id"])
        stored = tiles.load(db, scene_id=scene.id)

    everywhere = (for_learning(run.service.files, scene, stored.windows), np.arange(len(stored.ids)))
    (findings,) = learner_for(run.service, project, model).find(
        checkpoint_of(run.service, model), [everywhere], progress=run.stage("predicting")
    )
    predictions = PredictionsOut(model_id=model.id, ready=True)
    for finding in findings:
        if mask := finding.mask:
            named = {"class_name": project.classes[mask.class_index], "outline": outline_of(mask)}
            predictions.objects.append(ProposalOut.model_validate(named))
        else:
            predictions.changed_tiles.append(int(stored.ids[finding.tile]))
    found = "Objects" if project.kind == "objects" else "Changed tiles"
    run.deliver(predictions, summary=f"{found}: {len(findings):,}.")
