"""Scoring a model on the test scenes. Nothing found here goes back into the loop."""

from dataclasses import dataclass

import numpy as np

from tilewise.projects.tables import Kind
from tilewise_cli.simulation.ground import Ground
from tilewise_cli.simulation.steps import Steps
from tilewise_worker.learning import curves
from tilewise_worker.learning.interface import Checkpoint, Learner
from tilewise_worker.learning.metrics import score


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
        self._positives = sum(len(each.objects) + int(each.changed.sum()) for each in self._labels)
        self._thresholds = curves.OBJECT_THRESHOLDS if self._objects else curves.TILE_THRESHOLDS
        self._steps = steps

    def score(self, checkpoint: Checkpoint | None) -> Scores:
        """With no model, everything is missed."""
        if checkpoint is None:
            counts = np.array([0, 0, self._positives])
            outcomes = np.tile(counts, (len(self._thresholds), 1))
        else:
            with self._steps.timed("evaluate") as progress:
                counts = self._learner.evaluate(checkpoint, self._labels, progress=progress).sum(axis=0)
            outcomes = self._sweep(checkpoint)
        own = vars(score(counts))
        if self._objects:
            best = curves.best_threshold(outcomes)
            figures = vars(score(outcomes[best])) | {f"{name}_iou50": value for name, value in own.items()}
            figures["best_logit"] = float(self._thresholds[best]) if checkpoint else None
        else:
            figures = own | {"error": float(counts[1:].sum() / self._tiles)}
        return Scores(figures, self._thresholds.tolist(), outcomes)

    def _sweep(self, checkpoint: Checkpoint) -> curves.Outcomes:
        outcomes = np.zeros((len(self._thresholds), 3), np.int64)
        for labels in self._labels:
            with self._steps.timed("predict") as progress:
                logits = self._learner.predict(checkpoint, labels.scene, progress=progress)
            with self._steps.timed("metric"):
                if self._objects:
                    outcomes += curves.object_outcomes(logits, labels.objects)
                else:
                    outcomes += curves.tile_outcomes(logits, labels.changed)
        return outcomes
