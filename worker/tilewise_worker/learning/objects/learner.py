"""The learner of object projects."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from tilewise_worker.learning.checkpoints import tensors_of, to_checkpoint
from tilewise_worker.learning.devices import fast_dtype
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.interface import (
    Checkpoint,
    Finding,
    LabelledScene,
    Predictor,
    Progress,
    Scan,
    Scene,
    Verdict,
)
from tilewise_worker.learning.objects.evaluation import verdicts
from tilewise_worker.learning.objects.examples import Examples
from tilewise_worker.learning.objects.finding import search
from tilewise_worker.learning.objects.instances import Thresholds
from tilewise_worker.learning.objects.model import Model
from tilewise_worker.learning.objects.network import Segmenter, place
from tilewise_worker.learning.objects.recipe import Recipe
from tilewise_worker.learning.objects.scanning import Scanner, scan_scenes
from tilewise_worker.learning.objects.scores import measure_pretrained, measure_trained
from tilewise_worker.learning.objects.training import fit
from tilewise_worker.learning.objects.unet import Encoder, fold_batch_norms
from tilewise_worker.learning.progress import split
from tilewise_worker.learning.verdicts import count_verdicts

PIXELS_A_RANKING = 320 * 512**2
CHEAPEST_TILE = 128**2
"""A smaller one takes about as long."""
SPECK_SHARE = 0.25
"""A found object is dropped if it is smaller than this share of a small labelled one."""


class ObjectLearner:
    def __init__(
        self, recipe: Recipe, *, classes: int, weights_folder: Path | None, device: torch.device
    ) -> None:
        self._recipe = recipe
        self._classes = classes
        self._weights_folder = weights_folder
        self._device = device

    def train(
        self, labelled: Sequence[LabelledScene], *, parent: Checkpoint | None, seed: int, progress: Progress
    ) -> Checkpoint | None:
        recipe, training = self._recipe, self._recipe.training
        reading, fitting = split(progress, [1, 49])
        examples = Examples(
            labelled, self._classes, most_shrink=training.most_shrink, cores=training.cores, progress=reading
        )
        if not examples.objects:
            return None
        seed %= 2**63
        with _seeded(seed):
            if parent and parent.description.get("architecture") == recipe.architecture:
                network = self._restored(parent, self._classes)
                training = replace(training, least_crops=round(recipe.further_share * training.least_crops))
            else:
                network = recipe.start(self._classes)
            done = fit(network, examples, training, device=self._device, seed=seed, progress=fitting)
        return to_checkpoint(
            network,
            recipe.architecture,
            shrink=examples.shrink,
            training=asdict(done) | {"steps": done.steps(examples.area)},
            thresholds=[
                asdict(Thresholds(smallest_area=SPECK_SHARE * area)) for area in examples.small_areas
            ],
        )

    def scan(
        self,
        checkpoint: Checkpoint | None,
        scenes: Sequence[Scene],
        *,
        progress: Progress,
        rows: Sequence[NDArray[np.int64]] | None = None,
    ) -> Iterator[Scan]:
        if checkpoint is None and not self._recipe.starts_trained:
            encoder = _frozen_encoder(self._weights_folder, self._device)
            scanner = Scanner(partial(measure_pretrained, encoder))
        else:
            model = self._model(checkpoint) if checkpoint else self._starting_model()
            scanner = Scanner(
                partial(measure_trained, model.network), model.shrink, model.network.head.in_channels
            )
        if rows:
            scenes = [replace(one, windows=one.windows[own]) for one, own in zip(scenes, rows, strict=True)]
        return scan_scenes(scanner, scenes, self._device, progress)

    def scan_costs(
        self, windows: NDArray[np.int64], *, seen: NDArray[np.bool_], density: NDArray[np.float64] | float = 1
    ) -> NDArray[np.float64]:
        return np.asarray(windows[:, 2:].prod(axis=1).clip(min=CHEAPEST_TILE) / PIXELS_A_RANKING)

    def evaluate(
        self, checkpoint: Checkpoint, labelled: Sequence[LabelledScene], *, progress: Progress
    ) -> NDArray[np.int64]:
        return count_verdicts(labelled, self.judge(checkpoint, labelled, progress=progress))

    def find(
        self,
        checkpoint: Checkpoint,
        places: Sequence[tuple[Scene, NDArray[np.int64]]],
        *,
        progress: Progress,
        above: float = 0,
    ) -> Iterator[list[Finding]]:
        detect = self._model(checkpoint).detect
        for (scene, rows), report in zip(places, split(progress, [len(r) for _, r in places]), strict=True):
            yield [finding for finding in search(scene, rows, detect, report) if finding.margin > above]

    def predictor(self, checkpoint: Checkpoint) -> Predictor:
        return self._model(checkpoint).predict

    def judge(
        self, checkpoint: Checkpoint, labelled: Sequence[LabelledScene], *, progress: Progress
    ) -> Iterator[list[Verdict]]:
        places = [(labels.scene, labels.tiles) for labels in labelled]
        return map(verdicts, labelled, self.find(checkpoint, places, progress=progress, above=-np.inf))

    def _model(self, checkpoint: Checkpoint) -> Model:
        network = self._restored(checkpoint)
        network.freeze(self._device)
        thresholds = [Thresholds(**stored) for stored in checkpoint.description["thresholds"]]
        return Model(network, checkpoint.description["shrink"], thresholds, self._device)

    def _starting_model(self) -> Model:
        with _seeded(0):
            network = self._recipe.start(self._classes)
        network.freeze(self._device)
        return Model(network, 1, [Thresholds()] * self._classes, self._device)

    def _restored(self, checkpoint: Checkpoint, least_classes: int = 0) -> Segmenter:
        architecture = self._recipe.architecture
        tensors = tensors_of(checkpoint, architecture)
        network = self._recipe.blank(max(len(checkpoint.description["thresholds"]), least_classes))
        try:
            network.restore(tensors)
        except (KeyError, RuntimeError) as error:
            raise LearningError(
                f"These weights do not fit the layers of {architecture}, which may have changed since this "
                "model was trained. Install the earlier version again, and the new one under another name."
            ) from error
        return network


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@cache
def _frozen_encoder(weights_folder: Path | None, device: torch.device) -> Encoder:
    encoder = Encoder().pretrain(weights_folder).requires_grad_(False)
    fold_batch_norms(encoder)
    place(encoder, device, fast_dtype(device))
    return encoder
