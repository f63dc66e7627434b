"""Feeding every tile of some scenes through a network, in batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tilewise_worker.learning import dropout
from tilewise_worker.learning.feeding import prepared_ahead
from tilewise_worker.learning.grid import Rows, round_up
from tilewise_worker.learning.interface import Progress, Scan, Scene
from tilewise_worker.learning.objects.network import DROPOUT, SIDE_MULTIPLE, shrunk
from tilewise_worker.learning.objects.scores import Batch
from tilewise_worker.learning.progress import split
from tilewise_worker.learning.scans import EMBEDDING_SIZE, SCORES, scan_from

CPU_BATCH_PIXELS = 256**2
GPU_BATCH_PIXELS = 32 * 512**2
BATCHES_IN_A_GROUP = 256


@dataclass(frozen=True)
class Scanner:
    measure: Callable[[Batch], Tensor]
    """Gives (tiles, SCORES + EMBEDDING_SIZE)."""
    shrink: int = 1
    dropout_channels: int = 0


def scan_scenes(
    scanner: Scanner, scenes: Sequence[Scene], device: torch.device, progress: Progress
) -> Iterator[Scan]:
    batch_pixels = GPU_BATCH_PIXELS if device.type == "cuda" else CPU_BATCH_PIXELS * scanner.shrink**2
    groups = list(_groups(scenes, BATCHES_IN_A_GROUP * batch_pixels))
    sizes = [sum(len(scene.windows) for scene in group) for group in groups]
    for group, report in zip(groups, split(progress, sizes), strict=True):
        measures = _measure_group(scanner, _Tiles(group, scanner), batch_pixels, device, report)
        for part in np.split(measures, np.cumsum([len(scene.windows) for scene in group])[:-1]):
            yield scan_from(part[:, :SCORES], part[:, SCORES:].astype(np.float16))


def _groups(scenes: Sequence[Scene], least_pixels: int) -> Iterator[Sequence[Scene]]:
    """Runs of scenes that share batches, since a small scene cannot fill one."""
    start = pixels = 0
    for end, scene in enumerate(scenes, start=1):
        pixels += int(scene.windows[:, 2:].prod(axis=1).sum())
        if pixels >= least_pixels or end == len(scenes):
            yield scenes[start:end]
            start, pixels = end, 0


@dataclass(frozen=True)
class _Order:
    rows: Rows
    shape: tuple[int, int, int, int]


class _Tiles:
    def __init__(self, scenes: Sequence[Scene], scanner: Scanner) -> None:
        self.scanner = scanner
        self.imagery = [scene.imagery for scene in scenes for _ in range(len(scene.windows))]
        self.windows = np.concatenate([scene.windows for scene in scenes])
        self.keys = np.concatenate([dropout.tile_keys(scene.seed, scene.windows) for scene in scenes])

    def orders(self, batch_pixels: int) -> Iterator[_Order]:
        """A batch's shape follows from its tiles' size alone, so its rounding cannot depend on the shard."""
        padded = round_up(self.windows[:, 2:], SIDE_MULTIPLE * self.scanner.shrink)
        for width, height in np.unique(padded, axis=0).tolist():
            rows = np.flatnonzero((padded == (width, height)).all(axis=1))
            size = max(1, batch_pixels // max(width, height) ** 2)
            for start in range(0, len(rows), size):
                yield _Order(rows[start : start + size], (size, 3, height, width))

    def read(self, order: _Order, *, pinned: bool) -> list[Tensor]:
        size, _, height, width = order.shape
        pixels = torch.empty(order.shape, dtype=torch.uint8, pin_memory=pinned)
        slots = pixels.numpy()
        for slot, row in enumerate(order.rows.tolist()):
            x, y, _, _ = self.windows[row].tolist()
            slots[slot] = self.imagery[row].read(x, y, width, height)[0]
        slots[len(order.rows) :] = 0
        rows = np.resize(order.rows, size)
        shares = (self.windows[rows, 2:] / (width, height)).astype(np.float32)
        kept = dropout.kept_channels(self.keys[rows], self.scanner.dropout_channels, DROPOUT)
        tensors = [torch.from_numpy(array) for array in (shares, kept)]
        return [pixels, *(tensor.pin_memory() if pinned else tensor for tensor in tensors)]


@torch.no_grad()
def _measure_group(
    scanner: Scanner, tiles: _Tiles, batch_pixels: int, device: torch.device, progress: Progress
) -> NDArray[np.float32]:
    orders = list(tiles.orders(batch_pixels))
    # Results stay on the device, in batch order, so that the host never waits for it mid-scan.
    measured = torch.empty(len(tiles.windows), SCORES + EMBEDDING_SIZE, device=device)
    batches = prepared_ahead(partial(tiles.read, pinned=device.type == "cuda"), orders, device)
    done = 0
    for order, (pixels, shares, kept) in zip(orders, _on_device(batches, device), strict=True):
        progress(done / len(measured))
        batch = Batch(shrunk(pixels, scanner.shrink), shares, kept)
        measured[done : done + len(order.rows)] = scanner.measure(batch)[: len(order.rows)]
        done += len(order.rows)
    positions = np.argsort(np.concatenate([np.zeros(0, np.intp), *(order.rows for order in orders)]))
    return measured.cpu().numpy()[positions]


def _on_device(batches: Iterator[list[Tensor]], device: torch.device) -> Iterator[list[Tensor]]:
    """Copies each batch on a stream of its own, while the GPU works on the one before."""
    if device.type != "cuda":
        yield from ([tensor.to(device) for tensor in tensors] for tensors in batches)
        return
    computing = torch.cuda.current_stream(device)
    copying = torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
    for tensors in batches:
        with torch.cuda.stream(copying):
            copies = [tensor.to(device, non_blocking=True) for tensor in tensors]
        computing.wait_stream(copying)
        earlier_work = computing.record_event()
        for copy in copies:
            copy.record_stream(computing)
        yield copies
        # Running further ahead of the GPU would only pile batches up in its memory.
        earlier_work.synchronize()
