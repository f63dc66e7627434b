"""The networks that an objects project can choose from."""

from pathlib import Path

import torch

from tilewise_worker.learning.interface import Learner, LearningError
from tilewise_worker.learning.objects.learner import ObjectLearner


def make_object_learner(
    network: str, *, classes: int, weights_folder: Path | None, device: torch.device
) -> Learner:
    if network != "default":
        raise LearningError(f"There is no network called {network!r} for objects. Choose default.")
    return ObjectLearner(classes=classes, weights_folder=weights_folder, device=device)
