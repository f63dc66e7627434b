"""The train job: train, evaluate, and promote unless the new model is clearly worse."""

from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from tilewise.files import new_key
from tilewise.imagery import ground, tiles
from tilewise.imagery.tables import Scene
from tilewise.jobs.attempts import succeed
from tilewise.jobs.queueing import requeue
from tilewise.labelling.labels import analyst_minutes
from tilewise.models import registry
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise.rounds.lifecycle import awaiting_training
from tilewise.rounds.tables import Round
from tilewise_worker.learning.metrics import clearly_worse, f1_interval, score
from tilewise_worker.learning.verdicts import HIT, MISS
from tilewise_worker.tasks.array_cache import FolderCache
from tilewise_worker.tasks.labelled import LabelSet, load_labels
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.run import Run

Counts = NDArray[np.int64]

WEIGHT_STEPS = 100
"""Weights are rounded to hundredths, which keeps the counts whole. Scores do not depend on their scale."""


def train(run: Run) -> None:
    with run.reading() as (db, project):
        pool = load_labels(db, run.service.files, project=project, role="pool")
        held_out = load_labels(db, run.service.files, project=project, role="evaluation")
        live = registry.live_model(db, project_id=project.id)
        latest = registry.latest_model(db, project_id=project.id)
        rounds = awaiting_training(db, project_id=project.id)
        minutes = analyst_minutes(db, project_id=project.id)

    is_new = latest is None or (latest.labels_hash, latest.network) != (pool.fingerprint, project.network)
    candidate = _fit(run, project, pool, live, number=latest.number + 1 if latest else 1) if is_new else None
    live_counts = _evaluate(run, project, live, held_out) if live else None
    if candidate:
        counts = _evaluate(run, project, candidate, held_out)
        candidate.promoted = live_counts is None or not clearly_worse(
            _weighted(counts, held_out), _weighted(live_counts, held_out), seed=candidate.seed
        )
        candidate.analyst_minutes = minutes
        _record_score(candidate, counts, held_out)

    with run.storing() as (db, project, job):
        if candidate and _any_held_out(db, pool):
            requeue(db, job)
            return
        if live and live_counts is not None:
            _record_score(db.get_one(Model, live.id), live_counts, held_out)
        if candidate:
            tiles.set_values(db, pool.tile_ids, trained_on=True)
            registry.register(db, project=project, model=candidate)
            db.flush()
        db.execute(update(Round).where(Round.id.in_(rounds)).values(training_job_id=job.id))
        succeed(job, summary=_summary(project, candidate, is_new=is_new), model_id=candidate and candidate.id)


def _fit(run: Run, project: Project, pool: LabelSet, live: Model | None, *, number: int) -> Model | None:
    parent, seed = live if live and live.network == project.network else None, project.seed_for(number)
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


def _evaluate(run: Run, project: Project, model: Model, held_out: LabelSet) -> Counts:
    """Counts for each evaluation label. They are kept, so a live model is scored once on a set."""

    def count() -> Counts:
        learner, checkpoint = learner_for(run.service, project, model), checkpoint_of(run.service, model)
        return learner.evaluate(checkpoint, held_out.scenes, progress=run.stage("evaluating"))

    return FolderCache(run.service.files.path(model.folder_key)).get(f"counts-{held_out.fingerprint}", count)


def _weighted(counts: Counts, held_out: LabelSet) -> Counts:
    return np.asarray(counts * np.rint(held_out.weights * WEIGHT_STEPS)[:, None], np.int64)


def _record_score(model: Model, counts: Counts, held_out: LabelSet) -> None:
    model.evaluation_labels = len(held_out.label_ids)
    model.evaluation_positives = int(counts[:, [HIT, MISS]].sum())
    weighted = _weighted(counts, held_out)
    for name, value in asdict(score(weighted)).items():
        setattr(model, name, value)
    model.f1_low, model.f1_high = (None, None) if model.f1 is None else f1_interval(weighted, seed=model.seed)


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


def _summary(project: Project, candidate: Model | None, *, is_new: bool) -> str:
    if not is_new:
        return "Skipped: no label has changed since the last model."
    if candidate is None:
        missing = "a changed and an unchanged tile" if project.kind == "change" else "an outlined object"
        return f"No model yet: that takes {missing}."
    f1 = "F1 is unknown" if candidate.f1 is None else f"F1 {candidate.f1:.3f}"
    fate = (
        "is live"
        if candidate.live
        else "waits for the rollback's end"
        if candidate.promoted
        else "is clearly worse"
    )
    return f"Model {candidate.number} {fate}: {f1}."
