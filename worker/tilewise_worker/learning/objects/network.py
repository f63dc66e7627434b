"""A U-Net on ResNet-18, cut at stride 16 and decoded to stride 4."""

from itertools import pairwise
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from tilewise_worker.learning import pretrained
from tilewise_worker.learning.devices import fast_dtype
from tilewise_worker.learning.scans import EMBEDDING_SIZE

ARCHITECTURE = "resnet18-unet-1"
STRIDE = 4
COARSEST_STRIDE = 16
DROPOUT = 0.25
PRIOR_LOGIT = -4.0


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        resnet = pretrained.build(pretrained.RESNET)
        self.normalise = pretrained.Normalise()
        self.conv1, self.bn1 = resnet.conv1, resnet.bn1
        self.layer1, self.layer2, self.layer3 = resnet.layer1, resnet.layer2, resnet.layer3

    def pretrain(self, weights_folder: Path | None) -> Self:
        pretrained.load_pretrained(self, pretrained.RESNET, weights_folder)
        return self

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From (tiles, 3, height, width) RGB in 0 to 255 to features at strides 4, 8 and 16."""
        stem = functional.max_pool2d(self.bn1(self.conv1(self.normalise(pixels))), 3, 2, 1).relu_()
        fine = self.layer1(stem)
        middle = self.layer2(fine)
        return fine, middle, self.layer3(middle)


class DecoderStep(nn.Module):
    def __init__(self, coarse: int, skip: int, output: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(coarse, skip, 1)
        self.conv1 = nn.Conv2d(skip, output, 3, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(output)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        merged = functional.interpolate(self.narrow(coarse), scale_factor=2) + skip
        return torch.relu_(self.bn1(self.conv1(merged)))


class UNet(nn.Module):
    """Predicts two maps for each class: its objects' bodies, and their cores, which never touch.

    Dropout comes only before the last layer, so that many dropout passes share one pass of the rest.
    """

    def __init__(self, encoder: Encoder, classes: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.middle = DecoderStep(256, 128, 128)
        self.fine = DecoderStep(128, 64, EMBEDDING_SIZE)
        self.head = nn.Conv2d(EMBEDDING_SIZE, 2 * classes, 1)
        self.head.bias = nn.Parameter(torch.full((2 * classes,), PRIOR_LOGIT))

    @classmethod
    def restore(cls, tensors: dict[str, Tensor], classes: int | None = None) -> Self:
        """The stored network, with fresh outputs for any of `classes` that it does not have."""
        known = len(tensors["head.bias"]) // 2
        network = cls(Encoder(), max(known, classes or 0))
        grown = {
            f"head.{name}": torch.cat([tensors[f"head.{name}"], fresh[2 * known :]])
            for name, fresh in network.head.state_dict().items()
        }
        network.load_state_dict(tensors | grown, assign=True)
        return network

    def features(self, pixels: Tensor) -> Tensor:
        """(tiles, EMBEDDING_SIZE, height / 4, width / 4). Sides must be multiples of 16."""
        fine, middle, coarse = self.encoder(pixels)
        features: Tensor = self.fine(self.middle(coarse, middle), fine)
        return features

    def forward(self, pixels: Tensor, kept: Tensor | None = None) -> Tensor:
        """(tiles, classes, 2, height / 4, width / 4) logits. `kept` is a (tiles, channels) dropout mask."""
        features = self.features(pixels)
        if kept is not None:
            features = features * (kept[:, :, None, None] / (1 - DROPOUT)).to(features.dtype)
        logits: Tensor = self.head(features)
        return logits.float().contiguous().view(len(pixels), -1, 2, *logits.shape[2:])


def to_pixels(logits: Tensor) -> Tensor:
    """From (..., 2, rows, columns) logits at the network's stride to one for each pixel."""
    flat = functional.interpolate(logits.flatten(0, -4), scale_factor=STRIDE, mode="bilinear")
    return flat.view(*logits.shape[:-2], *flat.shape[-2:])


def freeze(network: nn.Module, device: torch.device) -> None:
    """Readies a network for inference alone: each batch norm is folded into the convolution before it."""
    network.eval().requires_grad_(False)
    for module in list(network.modules()):
        children = list(module.named_children())
        for (name, layer), (next_name, next_layer) in pairwise(children):
            if isinstance(layer, nn.Conv2d) and isinstance(next_layer, nn.BatchNorm2d):
                setattr(module, name, fuse_conv_bn_eval(layer, next_layer))
                setattr(module, next_name, nn.Identity())
    place(network, device, fast_dtype(device))


def place(network: nn.Module, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
    network.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
