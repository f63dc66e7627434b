"""The networks that a change project can choose from."""

from pathlib import Path

import torch

from tilewise_worker.learning.change.learner import ChangeLearner
from tilewise_worker.learning.interface import Learner, LearningError


def make_change_learner(network: str, *, weights_folder: Path | None, device: torch.device) -> Learner:
    if network != "default":
        raise LearningError(f"There is no network called {network!r} for change. Choose default.")
    return ChangeLearner(weights_folder=weights_folder, device=device)
