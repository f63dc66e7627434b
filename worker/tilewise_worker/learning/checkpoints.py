"""Networks to checkpoints and back."""

from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.interface import Checkpoint

_DAMAGED = "This model's weights are damaged. Roll back, or train a new one."


def to_checkpoint(network: nn.Module, architecture: str, **description: Any) -> Checkpoint:
    # Copies, since safetensors refuses tensors that share memory.
    tensors = {name: tensor.cpu().contiguous().clone() for name, tensor in network.state_dict().items()}
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise LearningError("Training diverged, so its model was discarded. Train again.")
    return Checkpoint(save(tensors), {"architecture": architecture, **description})


def tensors_of(checkpoint: Checkpoint, architecture: str) -> dict[str, Tensor]:
    found = checkpoint.description.get("architecture")
    if found != architecture:
        raise LearningError(f"This model is a {found}, but the worker runs {architecture}. Train a new one.")
    try:
        tensors = load(checkpoint.weights)
    except SafetensorError as error:
        raise LearningError(_DAMAGED) from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise LearningError(_DAMAGED)
    return tensors


def fill(network: nn.Module, checkpoint: Checkpoint, architecture: str) -> None:
    try:
        network.load_state_dict(tensors_of(checkpoint, architecture))
    except RuntimeError as error:
        raise LearningError(
            f"These weights do not fit the layers of {architecture}. Export the model again."
        ) from error
