"""A small dropout network on a tile's frozen features, and its training."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tilewise_worker.learning import dropout, pretrained
from tilewise_worker.learning.change.features import CHANNELS, VERSION, TileFeatures
from tilewise_worker.learning.change.method import THRESHOLD
from tilewise_worker.learning.checkpoints import tensors_of, to_checkpoint
from tilewise_worker.learning.interface import Checkpoint, Progress
from tilewise_worker.learning.scans import EMBEDDING_SIZE

ARCHITECTURE = f"{VERSION}-mlp-1"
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
        return torch.relu(self.hidden(functional.dropout(describe(inputs) - self.centre, 0.2, self.training)))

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


def fit(inputs: Tensor, changed: Tensor, training: Training, *, seed: int, progress: Progress) -> Classifier:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        classifier = Classifier()
        classifier.centre = describe(inputs).mean(dim=0)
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


class FrozenFeatures:
    def __init__(self, weights_folder: Path | None, device: torch.device) -> None:
        self.describer = TileFeatures(weights_folder, device)

    def embed(self, inputs: Tensor) -> Tensor:
        return pretrained.project(describe(inputs))

    def fit(self, inputs: Tensor, changed: Tensor, *, seed: int, progress: Progress) -> Checkpoint:
        training = Training()
        classifier = fit(inputs, changed, training, seed=seed, progress=progress)
        return to_checkpoint(classifier, ARCHITECTURE, training=asdict(training), threshold=THRESHOLD)

    def restore(self, checkpoint: Checkpoint) -> Classifier:
        classifier = Classifier()
        classifier.load_state_dict(tensors_of(checkpoint, ARCHITECTURE))
        return classifier.eval().requires_grad_(False)
