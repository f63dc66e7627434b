"""A U-Net on ResNet-18, cut at stride 16 and decoded to stride 4, with or without a head for outlines."""

from itertools import pairwise
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from tilewise_worker.learning import pretrained
from tilewise_worker.learning.objects.network import BODY, CORE, Segmenter
from tilewise_worker.learning.scans import EMBEDDING_SIZE

OUTLINE_CHANNELS = 16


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

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """From (tiles, 3, height, width) RGB in 0 to 255 to features at strides 2, 4, 8 and 16."""
        stem = self.bn1(self.conv1(self.normalise(pixels))).relu_()
        fine = self.layer1(functional.max_pool2d(stem, 3, 2, 1))
        middle = self.layer2(fine)
        return stem, fine, middle, self.layer3(middle)


class DecoderStep(nn.Module):
    def __init__(self, coarse: int, skip: int, output: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(coarse, skip, 1)
        self.conv1 = nn.Conv2d(skip, output, 3, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(output)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        merged = functional.interpolate(self.narrow(coarse), scale_factor=2) + skip
        return torch.relu_(self.bn1(self.conv1(merged)))


class Trunk(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.middle = DecoderStep(256, 128, 128)
        self.fine = DecoderStep(128, 64, EMBEDDING_SIZE)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The encoder's first features, and the decoder's last."""
        stem, fine, middle, coarse = self.encoder(pixels)
        return stem, self.fine(self.middle(coarse, middle), fine)


class UNet(Segmenter):
    def __init__(self, encoder: Encoder, classes: int) -> None:
        super().__init__(Trunk(encoder), EMBEDDING_SIZE, classes)

    def features(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.trunk(pixels)[1]
        return features

    def freeze(self, device: torch.device) -> None:
        fold_batch_norms(self)
        super().freeze(device)


class OutliningUNet(UNet):
    """Corrects the bodies pixel by pixel from the encoder's first features. A scan skips that part."""

    def __init__(self, encoder: Encoder, classes: int) -> None:
        super().__init__(encoder, classes)
        self.detail = nn.Conv2d(64, OUTLINE_CHANNELS, 1)
        self.outline = DecoderStep(EMBEDDING_SIZE, OUTLINE_CHANNELS, OUTLINE_CHANNELS)
        self.correction = nn.Conv2d(OUTLINE_CHANNELS, 4 * classes, 1)
        for parameter in self.correction.parameters():
            nn.init.zeros_(parameter)

    def forward(self, pixels: Tensor, kept: Tensor | None = None) -> Tensor:
        stem, features = self.trunk(pixels)
        rough = self.maps(features, kept, pixels.shape[2:])
        correction = functional.pixel_shuffle(self.correction(self.outline(features, self.detail(stem))), 2)
        sharp = rough[:, :, BODY].detach() + correction.float()
        return torch.stack([sharp, rough[:, :, CORE], rough[:, :, BODY]], dim=2)


def fold_batch_norms(network: nn.Module) -> None:
    """Merges each batch norm into the convolution declared before it, which here is the one it follows."""
    for module in list(network.eval().modules()):
        children = list(module.named_children())
        for (name, layer), (next_name, next_layer) in pairwise(children):
            if isinstance(layer, nn.Conv2d) and isinstance(next_layer, nn.BatchNorm2d):
                setattr(module, name, fuse_conv_bn_eval(layer, next_layer))
                setattr(module, next_name, nn.Identity())
