"""SAM 2 (Ravi et al., "SAM 2: Segment Anything in Images and Videos") on inputs smaller than its 1024 px."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from transformers import Sam2Config, Sam2Model

from tilewise_worker.learning.assist.crop import Points
from tilewise_worker.learning.devices import fast_dtype
from tilewise_worker.learning.interface import LearningError
from tilewise_worker.learning.pretrained import WEIGHTS_FILE, Normalise

SAM = "sam2.1-hiera-tiny"
REPOSITORY = f"facebook/{SAM}"
TRAINED_SIZE = 1024


class Role(IntEnum):
    """What a point of a prompt says, in SAM's numbering."""

    OUTSIDE = 0
    INSIDE = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3


@dataclass(frozen=True)
class Encoding:
    size: int
    features: Tensor
    details: list[Tensor]
    positions: Tensor


class Sam:
    def __init__(self, weights_folder: Path | None, device: torch.device) -> None:
        self._device = device
        self._network = _load(weights_folder).to(device).eval()
        self._network.vision_encoder.to(fast_dtype(device))
        self._normalise = Normalise().to(device)

    @torch.inference_mode()
    def encode(self, pixels: Tensor) -> Encoding:
        """Takes (3, size, size) from 0 to 255. The size is a multiple of 32."""
        network, size = self._network, pixels.shape[-1]
        levels = network.vision_encoder(self._normalise(pixels[None].to(self._device))).fpn_hidden_states
        fine, middle, coarse = (level.float() for level in levels)
        centres = (torch.arange(coarse.shape[-1], device=self._device) + 0.5) / coarse.shape[-1]
        grid = torch.stack(torch.meshgrid(centres, centres, indexing="xy"), dim=-1)
        return Encoding(
            size,
            features=coarse + network.no_memory_embedding.view(1, -1, 1, 1),
            details=[network.mask_decoder.conv_s0(fine), network.mask_decoder.conv_s1(middle)],
            positions=network.shared_image_embedding(_placed(grid, size)).permute(2, 0, 1)[None],
        )

    @torch.inference_mode()
    def decode(self, encoding: Encoding, points: Points, roles: Sequence[Role]) -> Tensor:
        """(size / 4, size / 4) logits for points given as shares of the side."""
        prompts = self._network.prompt_encoder
        placed = _placed(torch.tensor(points, dtype=torch.float32, device=self._device), encoding.size)
        labels = torch.tensor([[roles]], device=self._device)
        sparse, _ = prompts(placed[None, None] * TRAINED_SIZE - 0.5, labels, None, None)
        logits: Tensor = self._network.mask_decoder(
            image_embeddings=encoding.features,
            image_positional_embeddings=encoding.positions,
            sparse_prompt_embeddings=sparse,
            dense_prompt_embeddings=prompts.no_mask_embed.weight.view(1, -1, 1, 1),
            multimask_output=False,
            high_resolution_features=encoding.details,
        )[0]
        return logits[0, 0, 0].cpu()


def _placed(shares: Tensor, size: int) -> Tensor:
    """As the middle of a full-size input, so that neighbouring patches lie as far apart as in training."""
    return (shares - 0.5) * size / TRAINED_SIZE + 0.5


def _load(folder: Path | None) -> Any:
    with torch.device("meta"):
        network = Sam2Model(Sam2Config())  # The defaults are the tiny model's.
    network.mask_decoder.dynamic_multimask_via_stability = False
    path = _weights(folder)
    try:
        stored = load_file(path)
        network.load_state_dict({key: stored[key].float() for key in network.state_dict()}, assign=True)
    except (SafetensorError, OSError, KeyError, RuntimeError) as error:
        raise LearningError(
            f"{path} does not hold the weights of {REPOSITORY}. Delete it and download it again."
        ) from error
    return network


def _weights(folder: Path | None) -> Path:
    if folder:
        path = folder / SAM / WEIGHTS_FILE
        if not path.is_file():
            raise LearningError(
                f"The pretrained weights {path} are missing. "
                f"Save https://huggingface.co/{REPOSITORY}/resolve/main/{WEIGHTS_FILE} there."
            )
        return path
    cached = try_to_load_from_cache(REPOSITORY, WEIGHTS_FILE)
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(REPOSITORY, WEIGHTS_FILE))
    except Exception as error:  # The hub's client raises the errors of whichever HTTP library it uses.
        raise LearningError(
            f"The pretrained weights {REPOSITORY} could not be downloaded from huggingface.co. Connect this "
            f"worker to it once, or set a weights folder that holds {SAM}/{WEIGHTS_FILE}."
        ) from error
