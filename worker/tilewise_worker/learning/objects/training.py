"""Fitting a network to labelled tiles."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from tilewise_worker.learning.devices import halving_until_it_fits, mixed_precision, upload
from tilewise_worker.learning.feeding import prepared_ahead
from tilewise_worker.learning.interface import Progress
from tilewise_worker.learning.objects.crops import Cropping, Crops, Cutouts, cut_out, warp
from tilewise_worker.learning.objects.examples import Examples
from tilewise_worker.learning.objects.mistakes import Mistakes, find_mistakes
from tilewise_worker.learning.objects.network import BODY, CORE, DROPOUT, Segmenter, place

STEPS_BETWEEN_SEARCHES = 100
"""For mistakes."""


@dataclass(frozen=True)
class Training:
    least_crops: int = 6400
    most_crops: int = 192_000
    epochs: float = 3.0
    """Beyond `least_crops`, crops add up to the labelled area this many times."""
    batch: int = 16
    learning_rate: float = 2e-3
    weight_decay: float = 0.01
    positive_weight: float = 2.0
    dice: float = 1.0
    cores: bool = True
    """Without cores, objects are the connected components of the bodies."""
    most_shrink: int = 4
    cropping: Cropping = field(default_factory=Cropping)

    def steps(self, labelled_area: float) -> int:
        crops = self.epochs * labelled_area / self.cropping.size**2
        return math.ceil(min(max(crops, self.least_crops), self.most_crops) / self.batch)


def segmentation_loss(logits: Tensor, crops: Crops, training: Training) -> Tensor:
    """Weighted cross-entropy plus Dice, over the pixels and classes that labels speak for."""
    true = crops.known * torch.stack(
        [crops.targets[:, :, each] for each in (BODY, CORE, BODY)[: logits.shape[2]]], 2
    )
    weights = crops.known + (training.positive_weight - 1) * true
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, true, weights, reduction="sum")
    predicted = logits.sigmoid() * crops.known
    over = (0, 3, 4)
    dice = (2 * (predicted * true).sum(over) + 1) / ((predicted + true).sum(over) + 1)
    return cross_entropy / crops.known.sum().clamp(min=1) + training.dice * (1 - dice.mean())


def fit(
    network: Segmenter,
    examples: Examples,
    training: Training,
    *,
    device: torch.device,
    seed: int,
    progress: Progress,
) -> Training:
    """Trains in place, halving the batch until it fits in memory. Returns the settings that it used."""

    def attempt(batch: int) -> None:
        _fit(network, examples, replace(training, batch=batch), device=device, seed=seed, progress=progress)

    return replace(training, batch=halving_until_it_fits(attempt, training.batch)[0])


def _fit(
    network: Segmenter,
    examples: Examples,
    training: Training,
    *,
    device: torch.device,
    seed: int,
    progress: Progress,
) -> None:
    steps, cropping = training.steps(examples.area), training.cropping
    place(network, device)
    # With no weight decay this is Adam.
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=training.weight_decay, fused=True)

    def prepare(mistakes: Mistakes | None, step: int) -> tuple[Cutouts, NDArray[np.bool_]]:
        rng = np.random.default_rng([seed, step])
        kept = rng.random((training.batch, network.head.in_channels)) >= DROPOUT
        return cut_out(examples, mistakes, cropping, training.batch, rng), kept

    for first in range(0, steps, STEPS_BETWEEN_SEARCHES):
        stretch, mistakes = range(steps)[first : first + STEPS_BETWEEN_SEARCHES], None
        if cropping.near_mistake:
            area = len(stretch) * training.batch * cropping.size**2 / 4
            rng = np.random.default_rng([seed, first, 1])
            mistakes = find_mistakes(network, examples, area=area, device=device, rng=rng)
        network.train()
        batches = prepared_ahead(partial(prepare, mistakes), stretch, device)
        for step, (cutouts, kept) in zip(stretch, batches, strict=True):
            progress(step / steps)
            crops = warp(cutouts, cropping.size, device)
            with mixed_precision(device):
                logits = network(crops.pixels, upload(kept, device))
            optimiser.zero_grad()
            torch.autograd.backward(segmentation_loss(logits, crops, training))
            optimiser.param_groups[0]["lr"] = training.learning_rate * _one_cycle((step + 0.5) / steps)
            optimiser.step()


def _one_cycle(share: float) -> float:
    return min(share / 0.1, 1) * (1 + math.cos(math.pi * share)) / 2
