"""The report job: a model's precision against recall, and its worst mistakes, on the evaluation labels."""

from typing import NamedTuple

import numpy as np

from tilewise.browsing.schemas import CurvePoint, Mistake, ReportOut
from tilewise.imagery.pictures import Window, crop_addresses
from tilewise.imagery.tables import Scene
from tilewise.models.tables import Model
from tilewise_worker.learning.interface import Verdict
from tilewise_worker.learning.metrics import precision_recall
from tilewise_worker.tasks.judging import evaluation_labels
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.masks import outline_of
from tilewise_worker.tasks.run import Run

MISTAKES_OF_A_KIND = 100
LEAST_PICTURE = 96


class _Case(NamedTuple):
    verdict: Verdict
    scene: Scene
    tile_id: int
    window: Window
    weight: float


def report(run: Run) -> None:
    with run.reading() as (db, project):
        model = db.get_one(Model, run.attempt.arguments["model_id"])
        held_out = evaluation_labels(db, run.service.files, project=project)
        scenes = [db.get_one(Scene, scene_id) for scene_id in held_out.scene_ids]

    judged = learner_for(run.service, project, model).judge(
        checkpoint_of(run.service, model), held_out.scenes, progress=run.stage("evaluating")
    )
    cases, first = [], 0
    for scene, labels, verdicts in zip(scenes, held_out.scenes, judged, strict=True):
        for verdict in verdicts:
            label = first + int(np.searchsorted(labels.tiles, verdict.tile))
            window = Window(*labels.scene.windows[verdict.tile].tolist())
            cases.append(_Case(verdict, scene, held_out.tile_ids[label], window, held_out.weights[label]))
        first += len(labels.tiles)

    curve = precision_recall(
        np.array([case.verdict.margin for case in cases]),
        true=np.array([case.verdict.true for case in cases], np.bool_),
        weights=np.array([case.weight for case in cases]),
    )
    cases.sort(key=lambda case: -abs(case.verdict.margin))
    misses = [case for case in cases if case.verdict.true and case.verdict.margin <= 0]
    false_alarms = [case for case in cases if not case.verdict.true and case.verdict.margin > 0]
    run.deliver(
        ReportOut(
            model_id=model.id,
            ready=True,
            curve=[CurvePoint(precision=precision, recall=recall) for precision, recall in curve.tolist()],
            mistakes=[
                _mistake(case) for kind in (misses, false_alarms) for case in kind[:MISTAKES_OF_A_KIND]
            ],
        ),
        summary=f"Misses: {len(misses):,}; false alarms: {len(false_alarms):,}.",
    )


def _mistake(case: _Case) -> Mistake:
    window, mask = case.window, case.verdict.mask
    if mask:
        height, width = mask.pixels.shape
        side = max(2 * width, 2 * height, LEAST_PICTURE)
        window = Window(mask.x + (width - side) // 2, mask.y + (height - side) // 2, side, side)
    return Mistake.model_validate(
        {
            "kind": "miss" if case.verdict.true else "false_alarm",
            "scene_id": case.scene.id,
            "tile_id": case.tile_id,
            "window": window,
            "images": crop_addresses(case.scene, window),
            "outline": outline_of(mask) if mask else None,
        }
    )
