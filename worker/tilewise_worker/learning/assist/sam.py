"""SAM 2 (Ravi et al., "SAM 2: Segment Anything in Images and Videos") on inputs smaller than its 1024 px.

An input takes the positions of the middle of a full-size one. Stretching the positions to fit it, as
`Sam2Model` does, sets neighbouring patches further apart than in training, and outlines are worse.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import Sam2Config, Sam2HieraDetConfig, Sam2Model, Sam2VisionConfig

from tilewise_worker.learning import pretrained
from tilewise_worker.learning.assist.crop import Points
from tilewise_worker.learning.devices import fast_dtype

TRAINED_SIZE = 1024
PATCH = 4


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


class Sam:
    def __init__(self, weights_folder: Path | None, device: torch.device) -> None:
        small = Sam2HieraDetConfig(blocks_per_stage=[1, 2, 11, 2], global_attention_blocks=[7, 10, 13])
        with torch.device("meta"):
            network: Any = Sam2Model(Sam2Config(vision_config=Sam2VisionConfig(backbone_config=small)))
        pretrained.load_pretrained(network, pretrained.SAM, weights_folder)
        self._network = network.to(device).eval().requires_grad_(False)
        self._device = device
        self._normalise = pretrained.Normalise().to(device)
        self._positions = _patch_positions(network.vision_encoder.backbone).to(fast_dtype(device))
        for module in (network.vision_encoder, network.mask_decoder.conv_s0, network.mask_decoder.conv_s1):
            module.to(fast_dtype(device))

    @torch.inference_mode()
    def encode(self, pixels: Tensor) -> Encoding:
        """Takes (3, size, size) from 0 to 255. Multiples of 224 fill the attention windows without waste."""
        network, size = self._network, pixels.shape[-1]
        backbone, decoder = network.vision_encoder.backbone, network.mask_decoder
        first = (TRAINED_SIZE - size) // (2 * PATCH)
        middle = slice(first - first % 8, first - first % 8 + size // PATCH)  # The first windows are of 8.
        patches = backbone.patch_embed(self._normalise(pixels[None].to(self._device)))
        patches = patches + self._positions[:, middle, middle]
        stages = []
        for index, block in enumerate(backbone.blocks):
            patches = block(patches)
            if index in backbone.stage_ends:
                stages.append(patches.permute(0, 3, 1, 2))
        coarsest, coarse, fine, finest = (
            convolve(stage)
            for convolve, stage in zip(network.vision_encoder.neck.convs, stages[::-1], strict=True)
        )
        features = coarse.float() + functional.interpolate(coarsest.float(), scale_factor=2)
        details = [decoder.conv_s0(finest).float(), decoder.conv_s1(fine).float()]
        return Encoding(size, features + network.no_memory_embedding.view(1, -1, 1, 1), details)

    @torch.inference_mode()
    def decode(self, encoding: Encoding, points: Points, roles: Sequence[Role]) -> tuple[Tensor, list[float]]:
        """Three readings of a prompt, as (3, size / 4, size / 4) logits, and the IoU expected of each.

        Points are shares of the input's side.
        """
        network, cells = self._network, encoding.features.shape[-1]
        centres = (torch.arange(cells, device=self._device) + 0.5) / cells
        grid = _placed(torch.stack(torch.meshgrid(centres, centres, indexing="xy"), dim=-1), encoding.size)
        placed = _placed(torch.tensor(points, dtype=torch.float32, device=self._device), encoding.size)
        labels = torch.tensor([[roles]], device=self._device)
        prompt, _ = network.prompt_encoder(placed[None, None] * TRAINED_SIZE - 0.5, labels, None, None)
        logits, quality, *_ = network.mask_decoder(
            image_embeddings=encoding.features,
            image_positional_embeddings=network.shared_image_embedding(grid).permute(2, 0, 1)[None],
            sparse_prompt_embeddings=prompt,
            dense_prompt_embeddings=network.prompt_encoder.no_mask_embed.weight.view(1, -1, 1, 1),
            multimask_output=True,
            high_resolution_features=encoding.details,
        )
        return logits[0, 0].cpu(), quality[0, 0].tolist()


def _patch_positions(backbone: Any) -> Tensor:
    """(1, rows, columns, channels) for a full-size input."""
    patches = TRAINED_SIZE // PATCH
    windows = patches // backbone.pos_embed_window.shape[-1]
    overall: Tensor = functional.interpolate(backbone.pos_embed, patches, mode="bicubic")
    return overall.add(backbone.pos_embed_window.tile(windows, windows)).permute(0, 2, 3, 1).contiguous()


def _placed(shares: Tensor, size: int) -> Tensor:
    """From shares of an input's side to shares of a full-size one's."""
    return (shares - 0.5) * size / TRAINED_SIZE + 0.5
