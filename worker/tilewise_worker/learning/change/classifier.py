"""A small dropout network on a tile's frozen features, and its training."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from tilewise_worker.learning.change.features import CHANNELS
from tilewise_worker.learning.interface import Progress
from tilewise_worker.learning.scans import EMBEDDING_SIZE

DROPOUT = 0.5


@dataclass(frozen=True)
class Training:
    steps: int = 150
    batch: int = 256
    learning_rate: float = 2e-3
    weight_decay: float = 0.05


def describe(features: Tensor) -> Tensor:
    """From (tiles, 3, CHANNELS) features to (tiles, 3 × CHANNELS) inputs."""
    before, after, distance = features.unbind(dim=1)
    return torch.cat([after, distance, after - before], dim=1)


class Classifier(nn.Module):
    centre: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(3 * CHANNELS))
        self.hidden = nn.Linear(3 * CHANNELS, EMBEDDING_SIZE)
        self.output = nn.Linear(EMBEDDING_SIZE, 1)

    def embed(self, inputs: Tensor) -> Tensor:
        return torch.relu(self.hidden(functional.dropout(inputs - self.centre, 0.2, self.training)))

    def forward(self, inputs: Tensor) -> Tensor:
        """(tiles,) logits of change."""
        logits: Tensor = self.output(functional.dropout(self.embed(inputs), DROPOUT, self.training))
        return logits[:, 0]


def fit(inputs: Tensor, changed: Tensor, training: Training, *, seed: int, progress: Progress) -> Classifier:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        classifier = Classifier()
        classifier.centre = inputs.mean(dim=0)
        optimiser = torch.optim.AdamW(
            classifier.parameters(), training.learning_rate, weight_decay=training.weight_decay, fused=True
        )
        steps = max(training.steps, 20 * len(inputs) // training.batch)
        for step in range(steps):
            progress(step / steps)
            rows = torch.randperm(len(inputs))[: training.batch]
            loss = functional.binary_cross_entropy_with_logits(
                classifier(inputs[rows]), changed[rows].float()
            )
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
    return classifier.eval()
