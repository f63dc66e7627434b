"""The networks that a change project can choose from."""

from pathlib import Path

import torch

from tilewise_worker.learning.change.classifier import FrozenFeatures
from tilewise_worker.learning.change.learner import ChangeLearner
from tilewise_worker.learning.change.method import Method
from tilewise_worker.learning.change.small_cnn import SmallCnn
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.interface import Learner


def make_change_learner(network: str, *, weights_folder: Path | None, device: torch.device) -> Learner:
    methods: dict[str, Method] = {"default": FrozenFeatures(weights_folder, device), "small-cnn": SmallCnn()}
    if network not in methods:
        raise LearningError(
            f"There is no network called {network!r} for change. Choose from {', '.join(methods)}."
        )
    return ChangeLearner(methods[network])
