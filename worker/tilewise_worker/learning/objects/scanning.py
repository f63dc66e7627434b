"""Feeding every tile of some scenes through a network, in batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tilewise_worker.learning import dropout
from tilewise_worker.learning.devices import halving_until_it_fits
from tilewise_worker.learning.feeding import on_every_core, prepared_ahead
from tilewise_worker.learning.grid import Numbering, Rows, round_up
from tilewise_worker.learning.interface import Progress, Scan, Scene
from tilewise_worker.learning.objects.network import DROPOUT, SIDE_MULTIPLE, shrunk
from tilewise_worker.learning.objects.scores import Batch
from tilewise_worker.learning.progress import split
from tilewise_worker.learning.scans import EMBEDDING_SIZE, SCORES, scan_from

CPU_BATCH_PIXELS = 256**2
MOST_GPU_BATCH_PIXELS = 64 * 512**2
GPU_BYTES_A_PIXEL = 1024
"""Several times what the default network needs, since others may share the GPU."""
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
    batch_pixels = _batch_pixels(scanner, device)
    groups = list(_groups(scenes, BATCHES_IN_A_GROUP * batch_pixels))
    sizes = [sum(len(scene.windows) for scene in group) for group in groups]
    for group, report in zip(groups, split(progress, sizes), strict=True):
        measure = partial(_measure_group, scanner, _Tiles(group, scanner), device=device, progress=report)
        batch_pixels, measures = halving_until_it_fits(measure, batch_pixels, least=CPU_BATCH_PIXELS)
        for part in np.split(measures, np.cumsum([len(scene.windows) for scene in group])[:-1]):
            yield scan_from(part[:, :SCORES], part[:, SCORES:].astype(np.float16))


def _batch_pixels(scanner: Scanner, device: torch.device) -> int:
    """In scene pixels. A CPU is fastest on what fits its cache."""
    if device.type != "cuda":
        return CPU_BATCH_PIXELS * scanner.shrink**2
    affordable: int = torch.cuda.get_device_properties(device).total_memory // GPU_BYTES_A_PIXEL
    return min(1 << affordable.bit_length() - 1, MOST_GPU_BATCH_PIXELS)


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
        self.scenes = scenes
        self.windows = np.concatenate([scene.windows for scene in scenes])
        homes = Numbering([len(scene.windows) for scene in scenes]).scenes
        self.places = np.column_stack([homes, self.windows[:, :2]])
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
        # Neighbours are read as one strip, since a small read is mostly overhead.
        steps = np.diff(self.places[order.rows], axis=0)
        for run in np.split(
            np.arange(len(order.rows)), np.flatnonzero((steps != (0, width, 0)).any(axis=1)) + 1
        ):
            scene, x, y = self.places[order.rows[run[0]]].tolist()
            strip = self.scenes[scene].imagery.read(x, y, len(run) * width, height)[0]
            slots[run[0] : run[-1] + 1] = strip.reshape(3, height, len(run), width).transpose(2, 0, 1, 3)
        slots[len(order.rows) :] = 0
        rows = np.resize(order.rows, size)
        shares = (self.windows[rows, 2:] / (width, height)).astype(np.float32)
        kept = dropout.kept_channels(self.keys[rows], self.scanner.dropout_channels, DROPOUT)
        tensors = [torch.from_numpy(array) for array in (shares, kept)]
        return [pixels, *(tensor.pin_memory() if pinned else tensor for tensor in tensors)]


def _measure_group(
    scanner: Scanner, tiles: _Tiles, batch_pixels: int, *, device: torch.device, progress: Progress
) -> NDArray[np.float32]:
    @torch.no_grad()
    def measure(tensors: Sequence[Tensor]) -> Tensor:
        pixels, shares, kept = (tensor.to(device) for tensor in tensors)
        return scanner.measure(Batch(shrunk(pixels, scanner.shrink), shares, kept))

    orders, read = list(tiles.orders(batch_pixels)), partial(tiles.read, pinned=device.type == "cuda")
    if device.type == "cpu":
        results = on_every_core(lambda order: measure(read(order)), orders)
    else:
        batches = prepared_ahead(read, orders, device)
        results = map(measure, _on_gpu(batches, device) if device.type == "cuda" else batches)
    # Results stay on the device, in batch order, so that the host never waits for it mid-scan.
    measured = torch.empty(len(tiles.windows), SCORES + EMBEDDING_SIZE, device=device)
    done = 0
    for order, result in zip(orders, results, strict=True):
        progress(done / len(measured))
        measured[done : done + len(order.rows)] = result[: len(order.rows)]
        done += len(order.rows)
    positions = np.argsort(np.concatenate([np.zeros(0, np.intp), *(order.rows for order in orders)]))
    return measured.cpu().numpy()[positions]


def _on_gpu(batches: Iterator[list[Tensor]], device: torch.device) -> Iterator[list[Tensor]]:
    """Copies each batch on a stream of its own, while the GPU works on the one before."""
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
