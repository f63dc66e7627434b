"""The compare job: how far a model disagrees with each label, which orders the review queue."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scipy.special import expit
from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased, undefer

from tilewise.jobs.attempts import succeed
from tilewise.labelling.tables import Label
from tilewise.models.tables import Model
from tilewise.projects.terms import Kind
from tilewise.review.doubts import uncompared
from tilewise.review.tables import Disagreement
from tilewise_worker.learning.interface import Verdict
from tilewise_worker.tasks.labelled import load_labels
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.run import Run

LABELS_AT_ONCE: dict[Kind, int] = {"objects": 50, "change": 2000}


def compare(run: Run) -> None:
    compared = 0
    while found := list(_next_disagreements(run)):
        with run.storing() as (db, _, _):
            db.add_all(found)
        compared += len(found)
    with run.storing() as (_, _, job):
        succeed(job, summary=f"Labels compared with a model: {compared:,}.")


def _next_disagreements(run: Run) -> Iterator[Disagreement]:
    with run.reading() as (db, project):
        groups = _by_judge(db, project.id, limit=LABELS_AT_ONCE[project.kind])
        sets = {
            judge: load_labels(db, run.service.files, project=project, role="pool", among=label_ids)
            for judge, label_ids in groups.items()
        }
    for (model, has_learnt), labels in sets.items():
        judged = learner_for(run.service, project, model).judge(
            checkpoint_of(run.service, model), labels.scenes, progress=run.stage("comparing")
        )
        who = f"Model {model.number}, which {'has' if has_learnt else 'had not'} learnt from this tile,"
        label_ids = iter(labels.label_ids)
        for scene, verdicts in zip(labels.scenes, judged, strict=True):
            by_tile = defaultdict(list)
            for verdict in verdicts:
                by_tile[verdict.tile].append(verdict)
            for row in scene.tiles.tolist():
                reason = f"{who} {_in_words(project.kind, by_tile[row])}."
                yield Disagreement(label_id=next(label_ids), score=disagreement(by_tile[row]), reason=reason)


def _by_judge(db: Session, project_id: int, *, limit: int) -> dict[tuple[Model, bool], list[int]]:
    """Label ids by the latest model from before their tile's first label, or else by the live one.

    A model tends to agree with a label that it has learnt from. The flag says whether it may have.
    """
    usable = select(Model).filter_by(project_id=project_id, promoted=True, pruned=False)
    models = db.scalars(
        usable.options(undefer(Model.label_ids)).order_by(Model.live.desc(), Model.number.desc())
    ).all()
    last_learnt = {model: max(model.label_ids, default=0) for model in models}
    earlier = aliased(Label)
    first = select(func.min(earlier.id)).where(earlier.tile_id == Label.tile_id, earlier.answer != "skipped")
    waiting = uncompared(project_id).with_only_columns(Label.id, first.scalar_subquery())
    groups = defaultdict(list)
    for label_id, first_id in db.execute(waiting.order_by(Label.id.desc()).limit(limit if models else 0)):
        unbiased = next((model for model in models if last_learnt[model] < first_id), None)
        groups[unbiased or models[0], unbiased is None].append(label_id)
    return groups


def disagreement(verdicts: Sequence[Verdict]) -> float:
    """How sure the model is of each point that it disputes, summed; with none, its greatest doubt."""
    doubts = [float(expit(-one.margin if one.true else one.margin)) for one in verdicts]
    return sum(doubt for doubt in doubts if doubt > 0.5) or max(doubts, default=0)


def _in_words(kind: Kind, verdicts: Sequence[Verdict]) -> str:
    more = sum(not one.true and one.margin > 0 for one in verdicts)
    fewer = sum(one.true and one.margin <= 0 for one in verdicts)
    if not more and not fewer:
        return "agrees with the label"
    if kind == "change":
        return f"takes it to be {'changed' if more else 'unchanged'}"
    points = {f"sees {more} that the label lacks": more, f"misses {fewer} that the label has": fewer}
    return " and ".join(point for point, count in points.items() if count)
