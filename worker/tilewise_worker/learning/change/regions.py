"""Caching what describes each tile by region, so that memory stays flat and a scan can resume."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tilewise_worker.learning.grid import CELL, Rows, group_by_cell
from tilewise_worker.learning.interface import Imagery, Progress, Scene

REGION = CELL
TILES_AT_ONCE = 256


class Describer(Protocol):
    @property
    def version(self) -> str:
        """Names the cached arrays, so it changes whenever they would."""

    def describe(
        self, imagery: Imagery, windows: NDArray[np.int64], report: Callable[[], None]
    ) -> NDArray[np.float16]:
        """(tiles, ...) for the windows of one region. Calls `report` often, so that it can be stopped."""


def described(
    describer: Describer, scene: Scene, wanted: Rows, progress: Progress
) -> Iterator[tuple[Rows, Tensor]]:
    """The descriptions of the `wanted` tiles in batches, each with its places in `wanted`."""
    regions = group_by_cell(scene.windows, REGION)
    done = 0
    for (column, row), places in group_by_cell(scene.windows[wanted], REGION).items():
        members = regions[column, row]
        report = partial(progress, done / len(wanted))
        report()
        stored = scene.cache.get(
            f"{describer.version}-{REGION}-{column}-{row}",
            partial(describer.describe, scene.imagery, scene.windows[members], report),
        )
        for batch in np.split(places, range(TILES_AT_ONCE, len(places), TILES_AT_ONCE)):
            yield batch, torch.from_numpy(stored[np.searchsorted(members, wanted[batch])]).float()
        done += len(places)
