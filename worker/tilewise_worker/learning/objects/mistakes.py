"""Where, in the labelled tiles, a network in training sees objects that are not there."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from tilewise_worker.learning.devices import mixed_precision, upload
from tilewise_worker.learning.objects.examples import Examples
from tilewise_worker.learning.objects.network import BODY, SIDE_MULTIPLE, Segmenter

CELL = 16
SLACK = 3
"""A response this near to a labelled object is a rough outline, not a false alarm."""


@dataclass(frozen=True)
class Mistakes:
    cells: NDArray[np.int64]
    """(cells, 3): a tile, then the row and column of a cell in it."""
    cumulative: NDArray[np.float64]
    """(cells,) the running sum of each cell's highest false probability."""

    def draw(self, rng: np.random.Generator) -> tuple[int, NDArray[np.float64]]:
        """A tile and an (x, y) in it, in proportion to how wrong the network is there."""
        tile, row, column = self.cells[self.cumulative.searchsorted(rng.random() * self.cumulative[-1])]
        return int(tile), (np.array([column, row]) + 0.5) * CELL


@torch.no_grad()
def find_mistakes(
    network: Segmenter, examples: Examples, *, area: float, device: torch.device, rng: np.random.Generator
) -> Mistakes:
    """Looks through random tiles until it has seen `area` pixels."""
    network.eval()
    order = rng.permutation(len(examples.tiles))
    cells, errors = [], []
    for tile in order[: examples.sizes[order].prod(axis=1).cumsum().searchsorted(area) + 1].tolist():
        layers = upload(examples.layers(tile), device).float()
        layers = functional.pad(
            layers, (0, -layers.shape[2] % SIDE_MULTIPLE, 0, -layers.shape[1] % SIDE_MULTIPLE)
        )
        with mixed_precision(device):
            bodies = network(layers[None, :3])[0, :, BODY].sigmoid()
        ground = (layers[3] > 0) & (functional.max_pool2d(layers[4::2], 2 * SLACK + 1, 1, SLACK) == 0)
        asked = upload(np.flatnonzero(examples.tiles[tile].asked), device)
        worst = functional.max_pool2d((bodies * ground)[asked], CELL).amax(dim=0)
        cells += [(tile, *cell) for cell in np.ndindex(worst.shape)]
        errors.append(worst.ravel())
    return Mistakes(np.array(cells), torch.cat(errors).nan_to_num().cpu().numpy().cumsum(dtype=np.float64))
