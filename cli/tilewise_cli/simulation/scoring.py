"""Scoring a model on the test scenes. Nothing found here goes back into the loop."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilewise.projects.terms import Kind
from tilewise_cli.simulation.ground import Ground
from tilewise_cli.simulation.steps import Steps
from tilewise_worker.learning import curves
from tilewise_worker.learning.interface import Checkpoint, Finding, LabelledScene, Learner, Progress
from tilewise_worker.learning.metrics import score
from tilewise_worker.learning.objects.evaluation import verdicts
from tilewise_worker.learning.verdicts import count_verdicts

Counts = NDArray[np.int64]
"""Hits, false alarms and misses, at the model's own threshold."""


@dataclass(frozen=True)
class Scores:
    figures: dict[str, float | None]
    """By their columns in curves.csv."""
    thresholds: list[float]
    outcomes: curves.Outcomes


class Examiner:
    def __init__(self, kind: Kind, learner: Learner, test: Ground, steps: Steps) -> None:
        self._objects = kind == "objects"
        self._learner = learner
        self._tiles = test.tiles
        self._labels = test.label(np.ones(test.tiles, np.bool_))
        self._thresholds = curves.OBJECT_THRESHOLDS if self._objects else curves.TILE_THRESHOLDS
        self._steps = steps

    def score(self, checkpoint: Checkpoint | None) -> Scores:
        """With no model, everything is missed."""
        counts, outcomes = np.zeros(3, np.int64), np.zeros((len(self._thresholds), 3), np.int64)
        with self._steps.timed("score") as progress:
            for labels, findings in zip(self._labels, self._find(checkpoint, progress), strict=True):
                at_own, at_each = (_score_objects if self._objects else _score_tiles)(labels, findings)
                counts += at_own
                outcomes += at_each
        own = vars(score(counts))
        if self._objects:
            best = curves.best_threshold(outcomes)
            figures = vars(score(outcomes[best])) | {f"{name}_iou50": value for name, value in own.items()}
            figures["best_logit"] = float(self._thresholds[best]) if checkpoint else None
        else:
            figures = own | {"error": float(counts[1:].sum() / self._tiles)}
        return Scores(figures, self._thresholds.tolist(), outcomes)

    def _find(self, checkpoint: Checkpoint | None, progress: Progress) -> Iterable[list[Finding]]:
        if checkpoint is None:
            return [[] for _ in self._labels]
        places = [(labels.scene, labels.tiles) for labels in self._labels]
        return self._learner.find(checkpoint, places, progress=progress, above=-np.inf)


def _score_objects(labels: LabelledScene, findings: list[Finding]) -> tuple[Counts, curves.Outcomes]:
    imagery = labels.scene.imagery
    margins = curves.painted(findings, (labels.asked.shape[1], imagery.height, imagery.width))
    counts = count_verdicts([labels], [verdicts(labels, findings)]).sum(axis=0)
    return counts, curves.object_outcomes(margins, labels.objects)


def _score_tiles(labels: LabelledScene, findings: list[Finding]) -> tuple[Counts, curves.Outcomes]:
    margins = np.full(len(labels.tiles), -np.inf, np.float32)
    margins[[finding.tile for finding in findings]] = [finding.margin for finding in findings]
    (counts,) = curves.tile_outcomes(margins, labels.changed, np.zeros(1))
    return counts, curves.tile_outcomes(margins, labels.changed)
