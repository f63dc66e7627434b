"""The preview job: what a model finds in one scene, for the scene's map."""

import numpy as np

from tilewise.areas import reach
from tilewise.browsing.schemas import PredictionsOut
from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene
from tilewise.labelling.schemas import ProposalOut
from tilewise.models.tables import Model
from tilewise.predictions.ground import position_of
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.masks import outline_of
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scenes import for_learning


def preview(run: Run) -> None:
    with run.reading() as (db, project):
        model = db.get_one(Model, run.attempt.arguments["model_id"])
        scene = db.get_one(Scene, run.attempt.arguments["scene_id"])
        stored = tiles.load(db, scene_id=scene.id)
        ground = reach.of_scene(db, scene).ground

    inside = (
        for_learning(run.service.files, scene, stored.windows),
        np.flatnonzero(stored.roles != "outside"),
    )
    (findings,) = learner_for(run.service, project, model).find(
        checkpoint_of(run.service, model), [inside], progress=run.stage("predicting")
    )
    predictions = PredictionsOut(model_id=model.id, ready=True)
    for finding in findings:
        if mask := finding.mask:
            outline = outline_of(mask)
            if ground is None or ground.contains(position_of(outline)):
                named = {"class_name": project.classes[mask.class_index], "outline": outline}
                predictions.objects.append(ProposalOut.model_validate(named))
        else:
            predictions.changed_tiles.append(int(stored.ids[finding.tile]))
    found = "Objects" if project.kind == "objects" else "Changed tiles"
    run.deliver(predictions, summary=f"{found}: {len(predictions.objects or predictions.changed_tiles):,}.")
