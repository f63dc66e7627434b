"""A network, and the way to train it."""

from collections.abc import Callable
from dataclasses import dataclass

from tilewise_worker.learning.objects.network import Segmenter
from tilewise_worker.learning.objects.training import Training


@dataclass(frozen=True)
class Recipe:
    architecture: str
    """Stored in checkpoints, which only a recipe of the same architecture can read."""
    start: Callable[[int], Segmenter]
    """The network for a number of classes, with the weights that a first training starts from."""
    blank: Callable[[int], Segmenter]
    """The same, for a checkpoint to fill."""
    training: Training
    starts_trained: bool = False
    """Whether `start` already finds the project's classes."""
    further_share: float = 1.0
    """The share of the training's least crops that a model needs when it goes on from another."""
