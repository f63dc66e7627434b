"""The learner of object projects."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from tilewise_worker.learning.checkpoints import tensors_of, to_checkpoint
from tilewise_worker.learning.grid import bounds, group_by_cell, round_up, widened
from tilewise_worker.learning.interface import (
    Checkpoint,
    Imagery,
    LabelledScene,
    ObjectMask,
    Progress,
    Scan,
    Scene,
)
from tilewise_worker.learning.objects.evaluation import BLOCK, LEAST_MARGIN, count_outcomes
from tilewise_worker.learning.objects.examples import Examples
from tilewise_worker.learning.objects.instances import Thresholds, separate
from tilewise_worker.learning.objects.masks import area
from tilewise_worker.learning.objects.network import (
    ARCHITECTURE,
    COARSEST_STRIDE,
    Encoder,
    UNet,
    freeze,
    to_pixels,
)
from tilewise_worker.learning.objects.scanning import measure_pretrained, measure_trained, scan_scenes
from tilewise_worker.learning.objects.training import Training, fit
from tilewise_worker.learning.progress import split

UNSEEN_LOGIT = -30.0
"""Where there is no tile, and for a class that the model does not know."""
SPECK_SHARE = 0.25
"""A found object is dropped if it is smaller than this share of a small labelled one."""


class ObjectLearner:
    def __init__(
        self,
        *,
        classes: int,
        weights_folder: Path | None,
        device: torch.device,
        training: Training | None = None,
    ) -> None:
        self._classes = classes
        self._weights_folder = weights_folder
        self._device = device
        self._training = training or Training()

    def train(
        self, labelled: Sequence[LabelledScene], *, parent: Checkpoint | None, seed: int, progress: Progress
    ) -> Checkpoint | None:
        reading, fitting = split(progress, [1, 49])
        examples = Examples(labelled, self._classes, reading)
        if not examples.objects:
            return None
        seed %= 2**63
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            if parent and parent.description.get("architecture") == ARCHITECTURE:
                network = UNet.restore(tensors_of(parent, ARCHITECTURE), self._classes)
            else:
                network = UNet(Encoder().pretrain(self._weights_folder), self._classes)
        steps = fit(network, examples, self._training, device=self._device, seed=seed, progress=fitting)
        return to_checkpoint(
            network,
            ARCHITECTURE,
            training=asdict(self._training) | {"steps": steps},
            thresholds=[asdict(_thresholds(examples, index)) for index in range(self._classes)],
        )

    def scan(
        self, checkpoint: Checkpoint | None, scenes: Sequence[Scene], *, progress: Progress
    ) -> Iterator[Scan]:
        if checkpoint is None:
            measure = partial(measure_pretrained, _frozen_encoder(self._weights_folder, self._device))
        else:
            measure = partial(measure_trained, self._frozen(checkpoint))
        return scan_scenes(measure, scenes, self._device, progress)

    def evaluate(
        self, checkpoint: Checkpoint, labelled: Sequence[LabelledScene], *, progress: Progress
    ) -> NDArray[np.int64]:
        thresholds = [Thresholds(**stored) for stored in checkpoint.description["thresholds"]]
        detect = partial(self._detect, self._frozen(checkpoint), thresholds)
        reports = split(progress, [len(labels.tiles) for labels in labelled])
        counts = [
            count_outcomes(labels, detect, report) for labels, report in zip(labelled, reports, strict=True)
        ]
        return np.concatenate([np.zeros((0, 3), np.int64), *counts])

    def predict(self, checkpoint: Checkpoint, scene: Scene, *, progress: Progress) -> NDArray[np.float32]:
        network, imagery = self._frozen(checkpoint), scene.imagery
        logits = np.full((self._classes, imagery.height, imagery.width), UNSEEN_LOGIT, np.float32)
        blocks = group_by_cell(scene.windows, BLOCK).values()
        for done, rows in enumerate(blocks):
            progress(done / len(blocks))
            x, y, width, height = block = bounds(scene.windows[rows])
            left, top, *size = widened(block, LEAST_MARGIN, imagery.width, imagery.height)
            bodies = self._logits(network, imagery, left, top, *size)[
                : self._classes, 0, y - top :, x - left :
            ]
            logits[: len(bodies), y : y + height, x : x + width] = bodies[:, :height, :width].cpu().numpy()
        return logits

    def _logits(
        self, network: UNet, imagery: Imagery, x: int, y: int, width: int, height: int
    ) -> torch.Tensor:
        padded = round_up(np.array([width, height]), COARSEST_STRIDE).tolist()
        logits = network(torch.tensor(imagery.read(x, y, *padded), device=self._device))
        return to_pixels(logits)[0, :, :, :height, :width]

    def _frozen(self, checkpoint: Checkpoint) -> UNet:
        network = UNet.restore(tensors_of(checkpoint, ARCHITECTURE))
        freeze(network, self._device)
        return network

    def _detect(
        self,
        network: UNet,
        thresholds: Sequence[Thresholds],
        imagery: Imagery,
        x: int,
        y: int,
        width: int,
        height: int,
    ) -> list[ObjectMask]:
        logits = self._logits(network, imagery, x, y, width, height)
        found = []
        for index, limits in enumerate(thresholds):
            probabilities = logits[index].sigmoid().cpu().numpy()
            found += separate(probabilities, limits, class_index=index, x=x, y=y)
        return found


def _thresholds(examples: Examples, class_index: int) -> Thresholds:
    areas = [area(mask) for _, mask in examples.objects if mask.class_index == class_index]
    return Thresholds(smallest_area=SPECK_SHARE * float(np.quantile(areas or [0], 0.1)))


@cache
def _frozen_encoder(weights_folder: Path | None, device: torch.device) -> Encoder:
    encoder = Encoder().pretrain(weights_folder)
    freeze(encoder, device)
    return encoder
