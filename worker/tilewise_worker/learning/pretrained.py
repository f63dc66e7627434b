"""Pretrained weights: finding them, and the input they expect."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.scans import EMBEDDING_SIZE

RESNET = "resnet18.a1_in1k"
DINO = "vit_small_patch14_dinov2.lvd142m"
SAM = "sam2.1-hiera-small"
PUBLISHERS = {RESNET: "timm", DINO: "timm", SAM: "facebook"}
WEIGHTS_FILE = "model.safetensors"


def build(name: str, **options: Any) -> Any:
    """A timm network with no classifier and no values: `load_pretrained` or a checkpoint fills it."""
    with torch.device("meta"):
        return timm.create_model(name, num_classes=0, **options)


def load_pretrained(network: nn.Module, name: str, folder: Path | None) -> None:
    """Fills every tensor of `network`, which may keep only some of the layers of the model called `name`."""
    path = locate(name, folder)
    try:
        stored = load_file(path)
        wanted = {key: stored[key].to(blank.dtype) for key, blank in network.state_dict().items()}
        network.load_state_dict(wanted, assign=True)
    except (SafetensorError, OSError, KeyError, RuntimeError) as error:
        raise LearningError(
            f"{path} does not hold the weights of {name}. Delete it and download it again."
        ) from error


def locate(name: str, folder: Path | None) -> Path:
    """With no folder, they are downloaded once."""
    return _in_folder(name, folder) if folder else _from_hub(PUBLISHERS[name], name)


class Normalise(nn.Module):
    """From RGB in 0 to 255 to what networks pretrained with ImageNet's statistics expect."""

    scale: Tensor
    shift: Tensor

    def __init__(self) -> None:
        super().__init__()
        mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[:, :, None, None]
        self.register_buffer("scale", 1 / (255 * spread), persistent=False)
        self.register_buffer("shift", -mean / spread, persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        return torch.addcmul(self.shift, pixels.contiguous(memory_format=torch.channels_last), self.scale)


def project(features: Tensor) -> Tensor:
    """(tiles, EMBEDDING_SIZE) by a fixed random projection, which roughly keeps distances."""
    return features.float() @ _projection(features.shape[1], features.device)


@cache
def _projection(size: int, device: torch.device) -> Tensor:
    # NumPy freezes RandomState's stream, so every worker has the same matrix.
    matrix = np.random.RandomState(0).standard_normal((size, EMBEDDING_SIZE)) / np.sqrt(size)
    return torch.tensor(matrix, dtype=torch.float32, device=device)


def _in_folder(name: str, folder: Path) -> Path:
    path = folder / name / WEIGHTS_FILE
    if not path.is_file():
        raise LearningError(
            f"The pretrained weights {path} are missing. "
            "Run `tilewise weights FOLDER` on a machine with internet, and copy the folder here."
        )
    return path


def _from_hub(publisher: str, name: str) -> Path:
    cached = try_to_load_from_cache(f"{publisher}/{name}", WEIGHTS_FILE)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hf_hub_download(f"{publisher}/{name}", WEIGHTS_FILE))
    except Exception as error:  # The hub's client raises the errors of whichever HTTP library it uses.
        raise LearningError(
            f"The pretrained weights {publisher}/{name} could not be downloaded from huggingface.co. "
            "Run `tilewise weights FOLDER` on a machine with internet, and set TILEWISE_WEIGHTS to a copy."
        ) from error
