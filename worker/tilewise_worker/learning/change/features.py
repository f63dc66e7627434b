"""Frozen DINOv2 features of each tile, computed over blocks so that a tile sees its surroundings."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tilewise_worker.learning import pretrained
from tilewise_worker.learning.devices import fast_dtype
from tilewise_worker.learning.grid import bounds, group_by_cell
from tilewise_worker.learning.interface import Imagery

VERSION = "dinov2s-2"
CHANNELS = 384
PATCH = 16
"""Scene pixels to a side of one of the network's 14 px patches."""
BLOCK = 512
LAYERS = [5, 8, 11]
"""The middle layers see texture, and the last what a thing is."""
PARTS = [CHANNELS] * 4 + [1] * len(LAYERS)
"""The lengths of the parts of a tile's features, as `compare` lays them out."""


class Backbone(nn.Module):
    def __init__(self, weights_folder: Path | None) -> None:
        super().__init__()
        self.normalise = pretrained.Normalise()
        self.transformer = pretrained.build(pretrained.DINO, dynamic_img_size=True)
        pretrained.load_pretrained(self.transformer, pretrained.DINO, weights_folder)

    def forward(self, pixels: Tensor) -> Tensor:
        """From (3, height, width) RGB to (LAYERS, CHANNELS, height / PATCH, width / PATCH)."""
        rows, columns = (side // PATCH for side in pixels.shape[1:])
        resized = functional.interpolate(
            pixels[None].float(), (14 * rows, 14 * columns), mode="bilinear", antialias=True
        )
        normalised = self.normalise(resized).to(self.normalise.scale.dtype)
        layers = self.transformer.forward_intermediates(
            normalised, LAYERS, norm=True, intermediates_only=True
        )
        return torch.cat(layers).float()


def compare(before: Tensor, after: Tensor) -> Tensor:
    """From both dates' layers to (sum(PARTS), rows, columns): what is there, how it changed, and how much.

    The vectors are averaged over 3 × 3 patches, which steadies them against a shift between the dates.
    """
    change = after - before
    vectors = torch.cat([before[-1] + after[-1], change[-1], change[-1].abs(), change[0].abs()])
    steadied = functional.avg_pool2d(functional.pad(vectors, (1, 1, 1, 1), mode="replicate"), 3, 1)
    return torch.cat([steadied, 1 - functional.cosine_similarity(before, after, dim=1)])


class TileFeatures:
    """Gives (tiles, sum(PARTS)): the mean of the comparison over a tile's patches."""

    version = VERSION

    def __init__(self, weights_folder: Path | None, device: torch.device) -> None:
        self._weights_folder = weights_folder
        self._device = device

    @torch.no_grad()
    def describe(
        self, imagery: Imagery, windows: NDArray[np.int64], report: Callable[[], None]
    ) -> NDArray[np.float16]:
        backbone = _backbone(self._weights_folder, self._device)
        features = np.empty((len(windows), sum(PARTS)), np.float16)
        for rows in group_by_cell(windows, BLOCK).values():
            x, y, width, height = bounds(windows[rows], multiple=PATCH)
            dates = []
            for pixels in torch.tensor(imagery.read(x, y, width, height), device=self._device):
                report()
                dates.append(backbone(pixels))
            shares = torch.from_numpy(patch_shares(windows[rows] - (x, y, 0, 0), width, height))
            features[rows] = (shares.to(self._device) @ compare(*dates).flatten(1).T).cpu().numpy()
        return features


def patch_shares(windows: NDArray[np.int64], width: int, height: int) -> NDArray[np.float32]:
    """(tiles, patches): the share of each tile's area that lies in each patch of a block."""

    def along(starts: NDArray[np.int64], lengths: NDArray[np.int64], side: int) -> NDArray[np.float64]:
        edges = np.clip(np.arange(0, side + 1, PATCH), starts[:, None], (starts + lengths)[:, None])
        return np.asarray(np.diff(edges) / lengths[:, None])

    x, y, widths, heights = windows.T
    shares = along(y, heights, height)[:, :, None] * along(x, widths, width)[:, None, :]
    return shares.reshape(len(windows), -1).astype(np.float32)


@cache
def _backbone(weights_folder: Path | None, device: torch.device) -> Backbone:
    return Backbone(weights_folder).to(device, fast_dtype(device)).eval()
