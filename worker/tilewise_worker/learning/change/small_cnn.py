"""The Bayesian CNN of Ragia and Panagiotopoulou, which sees only the later date."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tilewise_worker.learning import dropout, pretrained
from tilewise_worker.learning.change.method import THRESHOLD
from tilewise_worker.learning.change.rule import GREY
from tilewise_worker.learning.checkpoints import fill, to_checkpoint
from tilewise_worker.learning.grid import bounds
from tilewise_worker.learning.interface import Checkpoint, Imagery, Progress

ARCHITECTURE = "small-cnn-1"
SIDE = 28
KERNELS, KERNEL_SIZE, UNITS = 32, 4, 128
POOLED = KERNELS * ((SIDE - 2 * (KERNEL_SIZE - 1)) // 2) ** 2
POOLED_DROPOUT, DENSE_DROPOUT = 0.25, 0.5


@dataclass(frozen=True)
class Training:
    epochs: int = 10
    learning_rate: float = 0.005
    momentum: float = 0.1
    batch: int = 16
    """The one setting that the paper leaves open."""


class LaterGrey:
    """(tiles, SIDE, SIDE): the later date in grey from 0 to 1, resampled from whatever size a tile has."""

    version = f"later-grey-{SIDE}"

    def describe(
        self, imagery: Imagery, windows: NDArray[np.int64], report: Callable[[], None]
    ) -> NDArray[np.float16]:
        left, top, width, height = bounds(windows)
        grey = torch.from_numpy(np.tensordot(GREY, imagery.read(left, top, width, height)[-1], 1))[None, None]
        report()
        tiles = [
            functional.interpolate(grey[..., y : y + h, x : x + w], SIDE, mode="bilinear", antialias=True)
            for x, y, w, h in windows - (left, top, 0, 0)
        ]
        return torch.cat(tiles)[:, 0].half().numpy()


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            nn.Conv2d(1, KERNELS, KERNEL_SIZE),
            nn.ReLU(),
            nn.Conv2d(KERNELS, KERNELS, KERNEL_SIZE),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Flatten(),
        )
        self.dense = nn.Linear(POOLED, UNITS)
        self.output = nn.Linear(UNITS, 2)

    def forward(self, inputs: Tensor) -> Tensor:
        pooled = functional.dropout(self.convolutions(inputs[:, None]), POOLED_DROPOUT, self.training)
        return self._log_odds(functional.dropout(self.dense(pooled).relu(), DENSE_DROPOUT, self.training))

    def sample(self, inputs: Tensor, keys: NDArray[np.uint64]) -> tuple[Tensor, Tensor, Tensor]:
        """No dropout comes before the convolutions, so every pass shares them."""
        pooled = self.convolutions(inputs[:, None])
        hidden = self.dense(pooled).relu()
        passes = self.dense(_dropped(pooled[:, None], keys, POOLED_DROPOUT)).relu()
        return self._log_odds(hidden), self._log_odds(_dropped(passes, ~keys, DENSE_DROPOUT)).T, hidden

    def _log_odds(self, hidden: Tensor) -> Tensor:
        """Their sigmoid is the softmax's probability of change."""
        scores: Tensor = self.output(hidden)
        return scores[..., 1] - scores[..., 0]


class SmallCnn:
    describer = LaterGrey()

    def embed(self, inputs: Tensor) -> Tensor:
        return pretrained.project(inputs.flatten(1))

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
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            network = self.restore(start).train().requires_grad_() if start else Network()
            optimiser = torch.optim.SGD(network.parameters(), training.learning_rate, training.momentum)
            for epoch in range(training.epochs):
                batches = torch.split(torch.randperm(len(inputs)), training.batch)
                for step, rows in enumerate(batches):
                    progress((epoch + step / len(batches)) / training.epochs)
                    loss = functional.binary_cross_entropy_with_logits(
                        network(inputs[rows]), changed[rows].float()
                    )
                    optimiser.zero_grad()
                    torch.autograd.backward(loss)
                    optimiser.step()
        return to_checkpoint(network, ARCHITECTURE, training=asdict(training), threshold=THRESHOLD)

    def restore(self, checkpoint: Checkpoint) -> Network:
        network = Network()
        fill(network, checkpoint, ARCHITECTURE)
        return network.eval().requires_grad_(False)


def _dropped(values: Tensor, keys: NDArray[np.uint64], rate: float) -> Tensor:
    """(tiles, passes, channels) from that shape, or from one pass."""
    return values / (1 - rate) * torch.from_numpy(dropout.kept_channels(keys, values.shape[2], rate))
