"""A team's own U-Net, and the few lines that offer it to Tilewise.

Set SMALL_UNET_WEIGHTS on every worker to a safetensors file to start from a trained model.
"""

import os

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from tilewise_worker.learning.objects.own import OwnNetwork

WEIGHTS = os.environ.get("SMALL_UNET_WEIGHTS")


def block(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class Trunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = block(3, 16, stride=2)
        self.bottom = nn.Sequential(block(16, 32, stride=2), block(32, 32), block(32, 32))
        self.up = block(16 + 32, 20)

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.down(pixels / 127.5 - 1)
        coarse = functional.interpolate(self.bottom(fine), scale_factor=2)
        features: Tensor = self.up(torch.cat([fine, coarse], dim=1))
        return features


class SmallUNet(nn.Sequential):
    """The model as the team has always had it: one logit for each 2 × 2 pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = Trunk()
        self.head = nn.Conv2d(20, 1, 1)


def build() -> tuple[nn.Module, nn.Conv2d]:
    model = SmallUNet()
    if WEIGHTS:
        model.load_state_dict(load_file(WEIGHTS))
    return model.trunk, model.head


network = OwnNetwork(build, trained=bool(WEIGHTS), learning_rate=1e-2)
