"""Scoring a model on the evaluation labels, and whether it may go live."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from tilewise.files import FileStore
from tilewise.models.lineage import inherited_tiles
from tilewise.models.portable import Ground
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise_worker.learning.metrics import clearly_worse, f1_interval, score
from tilewise_worker.learning.verdicts import HIT, MISS
from tilewise_worker.tasks.array_cache import StoredArrays
from tilewise_worker.tasks.labelled import LabelSet, load_labels
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.run import Run

Counts = NDArray[np.int64]

WEIGHT_STEPS = 100
"""Weights are rounded to hundredths, which keeps the counts whole. Scores do not depend on their scale."""


def evaluation_labels(
    db: Session, files: FileStore, *, project: Project, also_known: Sequence[Ground] = ()
) -> LabelSet:
    """Less those on ground that an imported model has learnt from."""
    learnt = inherited_tiles(db, project_id=project.id, also=also_known)
    return load_labels(db, files, project=project, role="evaluation", without_tiles=learnt)


def try_out(run: Run, project: Project, model: Model, held_out: LabelSet, *, against: Counts | None) -> None:
    """Score a new model, and promote it unless it is clearly worse than the live one's counts."""
    counts = evaluate(run, project, model, held_out)
    model.promoted = against is None or not clearly_worse(
        _weighted(counts, held_out), _weighted(against, held_out), seed=model.seed
    )
    record_score(model, counts, held_out)


def fate_of(model: Model) -> str:
    f1 = "F1 is unknown" if model.f1 is None else f"F1 {model.f1:.3f}"
    fate = (
        "is live" if model.live else "waits for the rollback's end" if model.promoted else "is clearly worse"
    )
    return f"Model {model.number} {fate}: {f1}."


def evaluate(run: Run, project: Project, model: Model, held_out: LabelSet) -> Counts:
    """Counts for each evaluation label. They are kept, so a live model is scored once on a set."""

    def count() -> Counts:
        learner, checkpoint = learner_for(run.service, project, model), checkpoint_of(run.service, model)
        return learner.evaluate(checkpoint, held_out.scenes, progress=run.stage("evaluating"))

    return StoredArrays(run.service.files, model.folder_key).get(f"counts-{held_out.fingerprint}", count)


def _weighted(counts: Counts, held_out: LabelSet) -> Counts:
    return np.asarray(counts * np.rint(held_out.weights * WEIGHT_STEPS)[:, None], np.int64)


def record_score(model: Model, counts: Counts, held_out: LabelSet) -> None:
    model.evaluation_labels = len(held_out.label_ids)
    model.evaluation_positives = int(counts[:, [HIT, MISS]].sum())
    weighted = _weighted(counts, held_out)
    for name, value in asdict(score(weighted)).items():
        setattr(model, name, value)
    model.f1_low, model.f1_high = (None, None) if model.f1 is None else f1_interval(weighted, seed=model.seed)
