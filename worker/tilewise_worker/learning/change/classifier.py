"""A small dropout network on a tile's frozen features, and its training."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tilewise_worker.learning import dropout, pretrained
from tilewise_worker.learning.change.features import PARTS, VERSION, TileFeatures
from tilewise_worker.learning.change.method import THRESHOLD
from tilewise_worker.learning.checkpoints import fill, to_checkpoint
from tilewise_worker.learning.interface import Checkpoint, Progress
from tilewise_worker.learning.scans import EMBEDDING_SIZE

ARCHITECTURE = f"{VERSION}-mlp-1"
DROPOUT = 0.5
INPUT_DROPOUT = 0.2
LEAST_WIDTH = 16
"""A single number is repeated, or it would be lost among the long vectors."""
LEAST_SPREAD = 0.01
INPUTS = sum(max(length, LEAST_WIDTH) for length in PARTS)


@dataclass(frozen=True)
class Training:
    least_steps: int = 100
    epochs: int = 20
    batch: int = 64
    learning_rate: float = 5e-4
    weight_decay: float = 0.05


def widen(features: Tensor) -> list[Tensor]:
    """The parts of (tiles, sum(PARTS)) features."""
    return [part.expand(-1, max(part.shape[1], LEAST_WIDTH)) for part in torch.split(features, PARTS, dim=1)]


class Classifier(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(INPUTS))
        self.register_buffer("spread", torch.ones(INPUTS))
        self.hidden = nn.Linear(INPUTS, EMBEDDING_SIZE)
        self.output = nn.Linear(EMBEDDING_SIZE, 1)

    def calibrate(self, features: Tensor) -> None:
        """One spread for each part, since a few labels tell too little about each channel's."""
        parts = widen(features)
        self.centre = torch.cat([part.mean(dim=0) for part in parts])
        spreads = [part.std(dim=0).mean().expand(part.shape[1]) for part in parts]
        self.spread = torch.cat(spreads).clamp(min=LEAST_SPREAD)

    def embed(self, inputs: Tensor) -> Tensor:
        standard = (torch.cat(widen(inputs), dim=1) - self.centre) / self.spread
        return torch.relu(self.hidden(functional.dropout(standard, INPUT_DROPOUT, self.training)))

    def forward(self, inputs: Tensor) -> Tensor:
        """(tiles,) logits of change."""
        logits: Tensor = self.output(functional.dropout(self.embed(inputs), DROPOUT, self.training))
        return logits[:, 0]

    def sample(self, inputs: Tensor, keys: NDArray[np.uint64]) -> tuple[Tensor, Tensor, Tensor]:
        hidden = self.embed(inputs)
        kept = torch.from_numpy(dropout.kept_channels(keys, EMBEDDING_SIZE, DROPOUT))
        return (
            self.output(hidden)[:, 0],
            self.output(hidden[:, None] * kept / (1 - DROPOUT))[..., 0].T,
            hidden,
        )


def fit(
    inputs: Tensor,
    changed: Tensor,
    training: Training,
    *,
    seed: int,
    progress: Progress,
    start: Classifier | None = None,
) -> Classifier:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        classifier = (start or Classifier()).train().requires_grad_()
        if start is None:
            classifier.calibrate(inputs)
        optimiser = torch.optim.AdamW(
            classifier.parameters(), training.learning_rate, weight_decay=training.weight_decay, fused=True
        )
        steps = max(training.least_steps, training.epochs * len(inputs) // training.batch)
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


class FrozenFeatures:
    def __init__(self, weights_folder: Path | None, device: torch.device) -> None:
        self.describer = TileFeatures(weights_folder, device)

    def embed(self, inputs: Tensor) -> Tensor:
        return pretrained.project(inputs)

    def fit(
        self,
        inputs: Tensor,
        changed: Tensor,
        *,
        seed: int,
        progress: Progress,
        start: Checkpoint | None = None,
    ) -> Checkpoint:
        training = Training()
        begun = self.restore(start) if start else None
        classifier = fit(inputs, changed, training, seed=seed, progress=progress, start=begun)
        return to_checkpoint(classifier, ARCHITECTURE, training=asdict(training), threshold=THRESHOLD)

    def restore(self, checkpoint: Checkpoint) -> Classifier:
        classifier = Classifier()
        fill(classifier, checkpoint, ARCHITECTURE)
        return classifier.eval().requires_grad_(False)
