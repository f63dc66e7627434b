"""What every object network has: a trunk, dropout, and a last layer that gives two maps for each class."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tilewise_worker.learning.devices import fast_dtype

SIDE_MULTIPLE = 32
"""A network's input has sides that are a multiple of this."""
DROPOUT = 0.25
PRIOR_LOGIT = -4.0
BODY, CORE = range(2)


class Segmenter(nn.Module):
    """Predicts the bodies of each class's objects, and their cores, which never touch.

    Dropout comes only before the last layer, so that many dropout passes share one pass of the trunk.
    """

    def __init__(self, trunk: nn.Module, channels: int, classes: int) -> None:
        super().__init__()
        self.trunk = trunk
        self.head = nn.Conv2d(channels, 2 * classes, 1)
        self.adopt_head(nn.Conv2d(channels, classes, 1).weight, torch.full((classes,), PRIOR_LOGIT))

    @torch.no_grad()
    def adopt_head(self, weight: Tensor, bias: Tensor) -> None:
        """Sets the first classes from a last layer with one output for each. Cores start as whole bodies."""
        for own, given in zip(self.head.parameters(), (weight, bias), strict=True):
            own[: 2 * len(given)] = given.repeat_interleave(2, dim=0)[: len(own)]

    def restore(self, tensors: dict[str, Tensor]) -> None:
        """Takes stored tensors, but keeps its own outputs for classes that were added since."""
        grown = {
            name: torch.cat([tensors[name], fresh[len(tensors[name]) :]])
            for name, fresh in self.state_dict().items()
            if not name.startswith("trunk.") and fresh.ndim
        }
        self.load_state_dict(tensors | grown, assign=True)

    def features(self, pixels: Tensor) -> Tensor:
        """From (tiles, 3, height, width) RGB in 0 to 255 to (tiles, channels, rows, columns)."""
        features: Tensor = self.trunk(pixels)
        return features

    def forward(self, pixels: Tensor, kept: Tensor | None = None) -> Tensor:
        """(tiles, classes, maps, height, width) logits. `kept` is a (tiles, channels) dropout mask.

        The maps are body and core. Any more are rougher bodies, which only training uses.
        """
        return self.maps(self.features(pixels), kept, pixels.shape[2:])

    def maps(self, features: Tensor, kept: Tensor | None, size: torch.Size) -> Tensor:
        if kept is not None:
            features = features * (kept[:, :, None, None] / (1 - DROPOUT)).to(features.dtype)
        logits = functional.interpolate(self.head(features).float().contiguous(), size, mode="bilinear")
        return logits.view(len(features), -1, 2, *size)

    def freeze(self, device: torch.device) -> None:
        """Readies the network for inference alone."""
        place(self.eval().requires_grad_(False), device, fast_dtype(device))


def place(network: nn.Module, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
    network.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]


def shrunk(layers: Tensor, factor: int) -> Tensor:
    """(..., height / factor, width / factor) means. Sides must be multiples of `factor`, a power of two."""
    if factor == 1:
        return layers
    rows = sum(
        (layers[..., start::factor, :] for start in range(1, factor)), layers[..., ::factor, :].short()
    )
    cells = sum((rows[..., start::factor] for start in range(1, factor)), rows[..., ::factor])
    return (cells + factor**2 // 2).bitwise_right_shift_(2 * (factor.bit_length() - 1)).byte()
