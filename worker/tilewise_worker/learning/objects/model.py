"""A trained network at work on a scene."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from tilewise_worker.learning.grid import Rows, round_up
from tilewise_worker.learning.interface import Imagery, Patch, Progress, Scene
from tilewise_worker.learning.objects.finding import CONTEXT, search_blocks
from tilewise_worker.learning.objects.instances import Candidate, Thresholds, separate
from tilewise_worker.learning.objects.network import BODY, SIDE_MULTIPLE, Segmenter, shrunk

SURROUNDINGS = 64
"""In the network's pixels. What lies farther off hardly changes its answer."""
GRID = 16
"""The coarsest stride. Windows start on it, so that an object's outline does not depend on the window."""


@dataclass(frozen=True)
class Model:
    network: Segmenter
    """Frozen, on `device`."""
    shrink: int
    """Scene pixels to one of the network's, each way."""
    thresholds: Sequence[Thresholds]
    """For each class that the model knows."""
    device: torch.device

    def logits(self, imagery: Imagery, x: int, y: int, width: int, height: int) -> NDArray[np.float32]:
        """(classes, 2, height, width): the body and core maps of a window."""
        left, top = x % (GRID * self.shrink), y % (GRID * self.shrink)
        padded = round_up(np.array([left + width, top + height]), SIDE_MULTIPLE * self.shrink).tolist()
        pixels = torch.tensor(imagery.read(x - left, y - top, *padded), device=self.device)
        small = self._looked_at_twice(shrunk(pixels, self.shrink))
        logits: Tensor = functional.interpolate(small, scale_factor=self.shrink, mode="bilinear")
        return logits[:, :, top : top + height, left : left + width].cpu().numpy()

    def detect(self, imagery: Imagery, x: int, y: int, width: int, height: int) -> list[Candidate]:
        return self._candidates(self.logits(imagery, x, y, width, height), x, y)

    def predict(self, scene: Scene, rows: Rows, progress: Progress) -> Iterator[Patch]:
        """Probabilities and objects come from the same pass. Each block's rim is read, and thrown away."""
        last = 0, 0, np.zeros(0, np.float32)

        def detect(imagery: Imagery, x: int, y: int, width: int, height: int) -> list[Candidate]:
            nonlocal last
            last = x, y, self.logits(imagery, x, y, width, height)
            return self._candidates(last[2], x, y)

        peaks = [thresholds.peak for thresholds in self.thresholds]
        for window, found in search_blocks(scene, rows, detect, progress, context=CONTEXT * self.shrink):
            (x, y, width, height), (left, top, logits) = window, last
            bodies = logits[:, BODY, y - top : y - top + height, x - left : x - left + width]
            scored = [
                (each, float(expit(each.margin + peaks[each.mask.class_index])))
                for each in found
                if each.mask and each.margin > 0
            ]
            yield Patch(window, expit(bodies), scored)

    def _looked_at_twice(self, pixels: Tensor) -> Tensor:
        """Few false alarms survive a half turn, so whatever the network sees is looked at upside down too."""
        logits: Tensor = self.network(pixels)[0, :, :2]
        seen = logits.amax(dim=(0, 1)) > min(thresholds.body for thresholds in self.thresholds)
        if seen.any():
            rows, columns = _around(seen.any(dim=1)), _around(seen.any(dim=0))
            turned = self.network(pixels[..., rows, columns].flip(2, 3)).flip(3, 4)[0, :, :2]
            logits[..., rows, columns] = (logits[..., rows, columns] + turned) / 2
        return logits

    def _candidates(self, logits: NDArray[np.float32], x: int, y: int) -> list[Candidate]:
        return [
            candidate
            for index, thresholds in enumerate(self.thresholds)
            for candidate in separate(logits[index], thresholds, class_index=index, x=x, y=y)
        ]


def _around(seen: Tensor) -> slice:
    """Along one side: all that is seen, with its surroundings, from and to a multiple of `SIDE_MULTIPLE`."""
    first, last = seen.nonzero()[[0, -1], 0].tolist()
    start, end = max(first - SURROUNDINGS, 0), last + SURROUNDINGS
    return slice(start - start % SIDE_MULTIPLE, end + -end % SIDE_MULTIPLE)
