"""The learner of change projects, for any of their networks."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit, logit
from torch import Tensor

from tilewise_worker.learning import dropout
from tilewise_worker.learning.change.method import Classifier, Method
from tilewise_worker.learning.change.regions import REGION, described
from tilewise_worker.learning.grid import Rows, bounds, group_by_cell
from tilewise_worker.learning.interface import (
    Checkpoint,
    Finding,
    LabelledScene,
    Patch,
    Predictor,
    Progress,
    Scan,
    Scene,
    Verdict,
)
from tilewise_worker.learning.progress import split
from tilewise_worker.learning.scans import EMBEDDING_SIZE, SCORES, scan_from

SEEN_TILES_A_RANKING = 2**16
NEW_PIXELS_A_RANKING = 4 * 1024**2


class ChangeLearner:
    def __init__(self, method: Method) -> None:
        self._method = method

    def train(
        self, labelled: Sequence[LabelledScene], *, parent: Checkpoint | None, seed: int, progress: Progress
    ) -> Checkpoint | None:
        """Starts afresh each time, which costs little and forgets labels that were corrected.

        Only an imported parent is gone on from, since the labels that taught it are not here.
        """
        asked, changed = _answers(labelled)
        if len(np.unique(changed[asked])) < 2:
            return None
        reading, fitting = split(progress, [1, 1])
        places, batches = zip(*self._labelled_inputs(labelled, reading), strict=True)
        order = np.concatenate(places)
        kept = torch.from_numpy(asked[order])
        inputs, answers = torch.cat(batches)[kept], torch.from_numpy(changed[order])[kept]
        start = parent if parent and parent.description.get("imported") else None
        return self._method.fit(inputs, answers, seed=seed, progress=fitting, start=start)

    def scan(
        self,
        checkpoint: Checkpoint | None,
        scenes: Sequence[Scene],
        *,
        progress: Progress,
        rows: Sequence[Rows] | None = None,
    ) -> Iterator[Scan]:
        classifier = self._method.restore(checkpoint) if checkpoint else None
        rows = rows or [np.arange(len(scene.windows)) for scene in scenes]
        for scene, own, report in zip(scenes, rows, split(progress, [len(r) for r in rows]), strict=True):
            scores = np.zeros((len(own), SCORES), np.float32)
            embedding = np.empty((len(own), EMBEDDING_SIZE), np.float16)
            for places, inputs in described(self._method.describer, scene, own, report):
                if classifier is None:
                    embedded = self._method.embed(inputs)
                else:
                    keys = dropout.tile_keys(scene.seed, scene.windows[own[places]])
                    logits, passes, embedded = classifier.sample(inputs, keys)
                    scores[places] = _scores(logits.sigmoid(), passes.sigmoid()).numpy()
                embedding[places] = embedded.numpy()
            yield scan_from(scores, embedding)

    def scan_costs(
        self, windows: NDArray[np.int64], *, seen: NDArray[np.bool_], density: NDArray[np.float64] | float = 1
    ) -> NDArray[np.float64]:
        """Nearly all of it is the features, which are computed for whole cells, and cached."""
        pixels = windows[:, 2:].prod(axis=1) / density
        return np.where(seen, 1 / SEEN_TILES_A_RANKING, pixels / NEW_PIXELS_A_RANKING)

    def evaluate(
        self, checkpoint: Checkpoint, labelled: Sequence[LabelledScene], *, progress: Progress
    ) -> NDArray[np.int64]:
        asked, changed = _answers(labelled)
        margins = self._margins(checkpoint, [(labels.scene, labels.tiles) for labels in labelled], progress)
        found = np.concatenate([np.zeros(0), *margins]) > 0
        outcomes = np.stack([found & changed, found & ~changed, ~found & changed], axis=1)
        return (outcomes & asked[:, None]).astype(np.int64)

    def find(
        self,
        checkpoint: Checkpoint,
        places: Sequence[tuple[Scene, Rows]],
        *,
        progress: Progress,
        above: float = 0,
    ) -> Iterator[list[Finding]]:
        distinct = [(scene, np.unique(tiles)) for scene, tiles in places]
        for (_, tiles), margins in zip(distinct, self._margins(checkpoint, distinct, progress), strict=True):
            pairs = zip(tiles.tolist(), margins.tolist(), strict=True)
            yield [Finding(tile, margin, mask=None) for tile, margin in pairs if margin > above]

    def predictor(self, checkpoint: Checkpoint) -> Predictor:
        classifier = self._method.restore(checkpoint)
        threshold = float(logit(checkpoint.description["threshold"]))

        def predict(scene: Scene, tiles: Rows, progress: Progress) -> Iterator[Patch]:
            logits = self._logits(classifier, scene, tiles, progress)
            for places in group_by_cell(scene.windows[tiles], REGION).values():
                yield _patch(scene, tiles[places], logits[places], threshold)

        return predict

    def judge(
        self, checkpoint: Checkpoint, labelled: Sequence[LabelledScene], *, progress: Progress
    ) -> Iterator[list[Verdict]]:
        """One verdict for each label, since a low enough threshold takes any tile to have changed."""
        places = [(labels.scene, labels.tiles) for labels in labelled]
        for labels, margins in zip(labelled, self._margins(checkpoint, places, progress), strict=True):
            yield [
                Verdict(
                    int(labels.tiles[row]), float(margins[row]), mask=None, true=bool(labels.changed[row])
                )
                for row in np.flatnonzero(labels.asked.any(axis=1))
            ]

    def _margins(
        self, checkpoint: Checkpoint, places: Sequence[tuple[Scene, Rows]], progress: Progress
    ) -> Iterator[NDArray[np.float32]]:
        classifier = self._method.restore(checkpoint)
        threshold = float(logit(checkpoint.description["threshold"]))
        reports = split(progress, [len(tiles) for _, tiles in places])
        for (scene, tiles), report in zip(places, reports, strict=True):
            yield self._logits(classifier, scene, tiles, report) - threshold

    def _logits(
        self, classifier: Classifier, scene: Scene, tiles: Rows, progress: Progress
    ) -> NDArray[np.float32]:
        logits = np.empty(len(tiles), np.float32)
        for places, inputs in described(self._method.describer, scene, tiles, progress):
            logits[places] = classifier(inputs).numpy()
        return logits

    def _labelled_inputs(
        self, labelled: Sequence[LabelledScene], progress: Progress
    ) -> Iterator[tuple[Rows, Tensor]]:
        """The classifier's inputs in batches, each with its places among all the labels."""
        first = 0
        for labels, report in zip(labelled, split(progress, [len(s.tiles) for s in labelled]), strict=True):
            for places, inputs in described(self._method.describer, labels.scene, labels.tiles, report):
                yield first + places, inputs
            first += len(labels.tiles)


def _patch(scene: Scene, tiles: Rows, logits: NDArray[np.float32], threshold: float) -> Patch:
    left, top, across, down = window = bounds(scene.windows[tiles])
    probabilities, found = np.zeros((1, down, across), np.float32), []
    for tile, own, score in zip(tiles.tolist(), logits.tolist(), expit(logits).tolist(), strict=True):
        x, y, width, height = scene.windows[tile] - (left, top, 0, 0)
        probabilities[0, y : y + height, x : x + width] = score
        if own > threshold:
            found.append((Finding(tile, own - threshold, mask=None), score))
    return Patch(window, probabilities, found)


def _answers(labelled: Sequence[LabelledScene]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each label speaks for change, and what it says."""
    nothing = np.zeros(0, np.bool_)
    return (
        np.concatenate([nothing, *(labels.asked.any(axis=1) for labels in labelled)]),
        np.concatenate([nothing, *(labels.changed for labels in labelled)]),
    )


def _scores(probabilities: Tensor, passes: Tensor) -> Tensor:
    doubt = dropout.entropy(probabilities)
    return torch.stack([passes.mean(dim=0), dropout.variance(passes), dropout.bald(passes), doubt], dim=1)
