"""What a change network provides, so that one learner serves them all."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from tilewise_worker.learning.change.regions import Describer
from tilewise_worker.learning.interface import Checkpoint, Progress

THRESHOLD = 0.5


class Classifier(Protocol):
    def __call__(self, inputs: Tensor) -> Tensor:
        """(tiles,) logits of change."""

    def sample(self, inputs: Tensor, keys: NDArray[np.uint64]) -> tuple[Tensor, Tensor, Tensor]:
        """(tiles,) logits, (passes, tiles) logits under dropout, and (tiles, EMBEDDING_SIZE) embeddings."""


class Method(Protocol):
    @property
    def describer(self) -> Describer:
        """Makes the inputs."""

    def embed(self, inputs: Tensor) -> Tensor:
        """(tiles, EMBEDDING_SIZE), with no training."""

    def fit(
        self,
        inputs: Tensor,
        changed: Tensor,
        *,
        seed: int,
        progress: Progress,
        start: Checkpoint | None = None,
    ) -> Checkpoint: ...

    def restore(self, checkpoint: Checkpoint) -> Classifier: ...
