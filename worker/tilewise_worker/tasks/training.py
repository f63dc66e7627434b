"""The train job: train, evaluate, and promote unless the new model is clearly worse."""

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from tilewise.files import new_key
from tilewise.imagery import ground, tiles
from tilewise.imagery.tables import Scene
from tilewise.jobs.attempts import succeed
from tilewise.jobs.queueing import requeue
from tilewise.labelling.labels import analyst_minutes
from tilewise.models import lineage, registry
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise.review import doubts
from tilewise.rounds.lifecycle import awaiting_training
from tilewise.rounds.tables import Round
from tilewise_worker.tasks.judging import evaluate, evaluation_labels, fate_of, record_score, try_out
from tilewise_worker.tasks.labelled import LabelSet, load_labels
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.run import Run


def train(run: Run) -> None:
    with run.reading() as (db, project):
        pool = load_labels(db, run.service.files, project=project, role="pool")
        held_out = evaluation_labels(db, run.service.files, project=project)
        live = registry.live_model(db, project_id=project.id)
        latest = registry.latest_model(db, project_id=project.id)
        rounds = awaiting_training(db, project_id=project.id)
        minutes = analyst_minutes(db, project_id=project.id)

    is_new = latest is None or (latest.labels_hash, latest.network) != (pool.fingerprint, project.network)
    candidate = _fit(run, project, pool, live, number=latest.number + 1 if latest else 1) if is_new else None
    live_counts = evaluate(run, project, live, held_out) if live else None
    if candidate:
        candidate.analyst_minutes = minutes
        try_out(run, project, candidate, held_out, against=live_counts)

    with run.storing() as (db, project, job):
        if candidate and _any_held_out(db, pool):
            requeue(db, job)
            return
        if live and live_counts is not None:
            record_score(db.get_one(Model, live.id), live_counts, held_out)
        if candidate:
            tiles.set_values(db, pool.tile_ids, trained_on=True)
            registry.register(db, project=project, model=candidate)
            db.flush()
        db.execute(update(Round).where(Round.id.in_(rounds)).values(training_job_id=job.id))
        doubts.request(db, project=project)
        succeed(
            job,
            summary=_summary(project, candidate, live, is_new=is_new),
            model_id=candidate and candidate.id,
        )


def _fit(run: Run, project: Project, pool: LabelSet, live: Model | None, *, number: int) -> Model | None:
    parent, seed = live if live and live.network == project.network else None, project.seed_for(number)
    if parent and project.kind == "change":  # which learns afresh, or else from what was imported
        with run.reading() as (db, _):
            parent = next((one for one in lineage.ancestry(db, parent) if one.imported_from), parent)
    checkpoint = learner_for(run.service, project).train(
        pool.scenes,
        parent=checkpoint_of(run.service, parent) if parent else None,
        seed=seed,
        progress=run.stage("training"),
    )
    if checkpoint is None:
        return None
    model = Model(
        project_id=project.id,
        number=number,
        key=new_key(),
        job_id=run.attempt.job_id,
        parent_id=parent.id if parent else None,
        network=project.network,
        seed=seed,
        description=checkpoint.description,
        label_ids=pool.label_ids,
        labels=len(pool.label_ids),
        labels_hash=pool.fingerprint,
    )
    with run.service.files.writing(model.weights_key) as partial:
        partial.write_bytes(checkpoint.weights)
    return model


def _any_held_out(db: Session, pool: LabelSet) -> bool:
    """Whether ground that the model learnt from was held out while it trained."""
    learnt = np.array(pool.tile_ids)
    for scene in db.scalars(
        select(Scene).where(Scene.id.in_(pool.scene_ids), Scene.pool_tiles < Scene.tile_count)
    ):
        stored = tiles.load(db, scene_id=scene.id)
        if ground.any_held_out(db, scene, stored.windows[np.isin(stored.ids, learnt)]):
            return True
    return False


def _summary(project: Project, candidate: Model | None, live: Model | None, *, is_new: bool) -> str:
    if not is_new:
        return "Skipped: no label has changed since the last model."
    if candidate is None:
        missing = "a changed and an unchanged tile" if project.kind == "change" else "an outlined object"
        return f"No {'new model' if live else 'model yet'}: that takes {missing}."
    return fate_of(candidate)
