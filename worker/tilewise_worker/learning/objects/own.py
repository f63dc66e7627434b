"""A team's own PyTorch network, installed as an entry point. See docs/own-network.md."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import EntryPoint

import torch
from torch import Tensor, nn

from tilewise_worker.learning.devices import mixed_precision
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.objects.network import SIDE_MULTIPLE, Segmenter, place

ENTRY_POINT_GROUP = "tilewise.networks"
STRIDES = (1, 2, 4)


@dataclass(frozen=True)
class OwnNetwork:
    """What an entry point names."""

    build: Callable[[], tuple[nn.Module, nn.Conv2d]]
    """Makes a new trunk and last layer, with the weights to start from.

    The trunk takes (tiles, 3, height, width) float RGB in 0 to 255, with sides that are multiples of 32, and
    gives features at stride 1, 2 or 4. The last layer is a 1 × 1 convolution with a logit for each class.
    """
    trained: bool = False
    """Whether those weights already find the project's classes, so that they can choose the first round."""
    learning_rate: float = 1e-3


class OwnSegmenter(Segmenter):
    """Keeps float32 weights, since unknown layers may not work in any other precision."""

    def features(self, pixels: Tensor) -> Tensor:
        with mixed_precision(pixels.device):
            return super().features(pixels.float().contiguous(memory_format=torch.channels_last)).float()

    def freeze(self, device: torch.device) -> None:
        place(self.eval().requires_grad_(False), device)


def load_own(entry_point: EntryPoint) -> OwnNetwork:
    try:
        network = entry_point.load()
    except Exception as error:  # Importing a team's module can raise anything.
        raise _unusable(entry_point.name, f"importing {entry_point.value} raised {error!r}") from error
    if not isinstance(network, OwnNetwork):
        raise _unusable(entry_point.name, f"{entry_point.value} is not an OwnNetwork")
    return network


def build_own(name: str, network: OwnNetwork, classes: int) -> Segmenter:
    side = 2 * SIDE_MULTIPLE
    try:
        trunk, head = network.build()
        with torch.no_grad():
            shape = tuple(trunk.eval()(torch.zeros(1, 3, side, side)).shape)
    except Exception as error:  # So can running it.
        raise _unusable(name, f"building and trying it raised {error!r}") from error
    if not isinstance(head, nn.Conv2d) or head.kernel_size != (1, 1) or head.groups != 1:
        raise _unusable(name, "its last layer is not a 1 × 1 convolution")
    if shape not in [(1, head.in_channels, side // stride, side // stride) for stride in STRIDES]:
        wanted = f"{head.in_channels} channels at stride 1, 2 or 4"
        raise _unusable(name, f"its trunk turns a {side} px tile into {shape}, not {wanted}")
    segmenter = OwnSegmenter(trunk, head.in_channels, classes)
    segmenter.adopt_head(head.weight, torch.zeros(head.out_channels) if head.bias is None else head.bias)
    return segmenter


def _unusable(name: str, cause: str) -> LearningError:
    return LearningError(
        f"The network {name!r} cannot be used: {cause}. Mend its package and install it again."
    )
