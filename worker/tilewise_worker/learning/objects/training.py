"""Fitting the U-Net to labelled tiles."""

import math
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tilewise_worker.learning.devices import mixed_precision
from tilewise_worker.learning.feeding import prepared_ahead
from tilewise_worker.learning.interface import Progress
from tilewise_worker.learning.objects.crops import Cropping, Crops, Cutouts, cut_out, warp
from tilewise_worker.learning.objects.examples import Examples
from tilewise_worker.learning.objects.network import DROPOUT, UNet, place, to_pixels
from tilewise_worker.learning.scans import EMBEDDING_SIZE


@dataclass(frozen=True)
class Training:
    least_steps: int = 150
    most_steps: int = 6000
    epochs: float = 3.0
    """Beyond `least_steps`, crops add up to the labelled area this many times."""
    batch: int = 8
    learning_rate: float = 1e-3
    weight_decay: float = 0.01
    positive_weight: float = 2.0
    cropping: Cropping = field(default_factory=Cropping)

    def steps(self, labelled_area: int) -> int:
        steps = self.epochs * labelled_area / (self.batch * self.cropping.size**2)
        return min(max(round(steps), self.least_steps), self.most_steps)


def segmentation_loss(logits: Tensor, crops: Crops, positive_weight: float) -> Tensor:
    """Weighted cross-entropy plus Dice, over the pixels and classes that labels speak for."""
    weights = crops.known * (1 + (positive_weight - 1) * crops.targets)
    cross_entropy = functional.binary_cross_entropy_with_logits(
        logits, crops.targets, weights, reduction="sum"
    )
    predicted, true = logits.sigmoid() * crops.known, crops.targets * crops.known
    over = (0, 3, 4)
    dice = (2 * (predicted * true).sum(over) + 1) / ((predicted + true).sum(over) + 1)
    return cross_entropy / crops.known.sum().clamp(min=1) + 1 - dice.mean()


def fit(
    network: UNet,
    examples: Examples,
    training: Training,
    *,
    device: torch.device,
    seed: int,
    progress: Progress,
) -> int:
    """Trains in place and returns the number of steps."""
    steps = training.steps(int(examples.areas.sum()))
    place(network, device)
    network.train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=training.weight_decay, fused=True)

    def prepare(step: int) -> tuple[Cutouts, Tensor]:
        rng = np.random.default_rng([seed, step])
        kept = torch.from_numpy(rng.random((training.batch, EMBEDDING_SIZE)) >= DROPOUT)
        return cut_out(examples, training.cropping, training.batch, rng), kept

    for step, (cutouts, kept) in enumerate(prepared_ahead(prepare, range(steps), device)):
        progress(step / steps)
        crops = warp(cutouts, training.cropping.size, device)
        with mixed_precision(device):
            logits = network(crops.pixels, kept.to(device))
        optimiser.zero_grad()
        torch.autograd.backward(segmentation_loss(to_pixels(logits), crops, training.positive_weight))
        optimiser.param_groups[0]["lr"] = training.learning_rate * _one_cycle((step + 0.5) / steps)
        optimiser.step()
    return steps


def _one_cycle(share: float) -> float:
    return min(share / 0.1, 1) * (1 + math.cos(math.pi * share)) / 2
