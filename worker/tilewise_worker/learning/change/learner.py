"""The learner of change projects. Only the backbone is worth a GPU; the classifier stays on the CPU."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tilewise_worker.learning import dropout, pretrained
from tilewise_worker.learning.change.classifier import DROPOUT, Classifier, Training, describe, fit
from tilewise_worker.learning.change.features import VERSION, TileFeatures
from tilewise_worker.learning.checkpoints import tensors_of, to_checkpoint
from tilewise_worker.learning.interface import Checkpoint, LabelledScene, Progress, Scan, Scene
from tilewise_worker.learning.progress import split
from tilewise_worker.learning.scans import EMBEDDING_SIZE, SCORES, scan_from

ARCHITECTURE = f"{VERSION}-mlp-1"
THRESHOLD = 0.5


class ChangeLearner:
    def __init__(self, *, weights_folder: Path | None, device: torch.device) -> None:
        self._features = TileFeatures(weights_folder, device)

    def train(
        self, labelled: Sequence[LabelledScene], *, parent: Checkpoint | None, seed: int, progress: Progress
    ) -> Checkpoint | None:
        """Starts afresh each time, which costs little and forgets labels that were corrected."""
        asked, changed = _answers(labelled)
        if len(np.unique(changed[asked])) < 2:
            return None
        reading, fitting = split(progress, [1, 1])
        inputs = torch.empty(len(asked), Classifier().hidden.in_features)
        for places, described in self._inputs(labelled, reading):
            inputs[places] = described
        training = Training()
        classifier = fit(
            inputs[torch.tensor(asked)], torch.tensor(changed[asked]), training, seed=seed, progress=fitting
        )
        return to_checkpoint(classifier, ARCHITECTURE, training=asdict(training), threshold=THRESHOLD)

    def scan(
        self, checkpoint: Checkpoint | None, scenes: Sequence[Scene], *, progress: Progress
    ) -> Iterator[Scan]:
        classifier = _restore(checkpoint) if checkpoint else None
        for scene, report in zip(scenes, split(progress, [len(s.windows) for s in scenes]), strict=True):
            tiles = len(scene.windows)
            scores = np.zeros((tiles, SCORES), np.float32)
            embedding = np.empty((tiles, EMBEDDING_SIZE), np.float16)
            for rows, features in self._features.by_region(scene, np.arange(tiles), report):
                if classifier is None:
                    embedding[rows] = pretrained.project(describe(features)).numpy()
                else:
                    hidden = classifier.embed(describe(features))
                    keys = dropout.tile_keys(scene.seed, scene.windows[rows])
                    scores[rows] = _scores(classifier, hidden, keys).numpy()
                    embedding[rows] = hidden.numpy()
            yield scan_from(scores, embedding)

    def evaluate(
        self, checkpoint: Checkpoint, labelled: Sequence[LabelledScene], *, progress: Progress
    ) -> NDArray[np.int64]:
        classifier = _restore(checkpoint)
        asked, changed = _answers(labelled)
        found = np.empty_like(changed)
        for places, inputs in self._inputs(labelled, progress):
            found[places] = classifier(inputs).sigmoid().numpy() > checkpoint.description["threshold"]
        outcomes = np.stack([found & changed, found & ~changed, ~found & changed], axis=1)
        return (outcomes & asked[:, None]).astype(np.int64)

    def predict(self, checkpoint: Checkpoint, scene: Scene, *, progress: Progress) -> NDArray[np.float32]:
        classifier = _restore(checkpoint)
        logits = np.empty(len(scene.windows), np.float32)
        for rows, features in self._features.by_region(scene, np.arange(len(logits)), progress):
            logits[rows] = classifier(describe(features)).numpy()
        return logits

    def _inputs(
        self, labelled: Sequence[LabelledScene], progress: Progress
    ) -> Iterator[tuple[NDArray[np.intp], Tensor]]:
        """The classifier's inputs in parts, each with its places among all the labels."""
        first = 0
        for labels, report in zip(labelled, split(progress, [len(s.tiles) for s in labelled]), strict=True):
            for places, features in self._features.by_region(labels.scene, labels.tiles, report):
                yield first + places, describe(features)
            first += len(labels.tiles)


def _answers(labelled: Sequence[LabelledScene]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each label speaks for change, and what it says."""
    nothing = np.zeros(0, np.bool_)
    return (
        np.concatenate([nothing, *(labels.asked.any(axis=1) for labels in labelled)]),
        np.concatenate([nothing, *(labels.changed for labels in labelled)]),
    )


def _restore(checkpoint: Checkpoint) -> Classifier:
    classifier = Classifier()
    classifier.load_state_dict(tensors_of(checkpoint, ARCHITECTURE))
    return classifier.eval().requires_grad_(False)


def _scores(classifier: Classifier, hidden: Tensor, keys: NDArray[np.uint64]) -> Tensor:
    kept = torch.from_numpy(dropout.kept_channels(keys, EMBEDDING_SIZE, DROPOUT))
    passes = classifier.output(hidden[:, None] * kept / (1 - DROPOUT))[..., 0].T.sigmoid()
    doubt = dropout.entropy(classifier.output(hidden)[:, 0].sigmoid())
    return torch.stack([passes.mean(dim=0), dropout.variance(passes), dropout.bald(passes), doubt], dim=1)
