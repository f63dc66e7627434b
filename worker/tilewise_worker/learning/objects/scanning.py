"""Scoring and embedding every tile of some scenes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from tilewise_worker.learning import dropout, pretrained
from tilewise_worker.learning.feeding import prepared_ahead
from tilewise_worker.learning.grid import Rows, round_up
from tilewise_worker.learning.interface import Progress, Scan, Scene
from tilewise_worker.learning.objects.network import DROPOUT, STRIDE, Encoder, UNet
from tilewise_worker.learning.progress import split
from tilewise_worker.learning.scans import EMBEDDING_SIZE, SCORES, scan_from

PADDING = 32
"""Tiles are read at a multiple of this, so that edge tiles have few shapes and pool evenly to 8 × 8."""
CPU_BATCH_PIXELS = 256**2
GPU_BATCH_PIXELS = 32 * 512**2
BATCHES_IN_A_GROUP = 256


@dataclass(frozen=True)
class Batch:
    pixels: Tensor
    """(tiles, 3, height, width)."""
    sizes: Tensor
    """(tiles, 2): each tile's width and height before padding."""
    kept: Tensor
    """(tiles, passes, channels) dropout masks."""


Measure = Callable[[Batch], Tensor]
"""Gives (tiles, SCORES + EMBEDDING_SIZE)."""


def pooled_embedding(features: Tensor) -> Tensor:
    """Max-pools (tiles, channels, rows, columns) to 8 × 8, then averages (Goupilleau et al.)."""
    tiles, channels, rows, columns = features.shape
    cells = features.permute(0, 2, 3, 1).reshape(tiles, 8, rows // 8, 8, columns // 8, channels)
    return cells.amax(dim=2).amax(dim=3).float().mean(dim=(1, 2))


def measure_trained(network: UNet, batch: Batch) -> Tensor:
    features = network.features(batch.pixels)
    tiles, _, rows, columns = features.shape
    head = network.head.state_dict()
    # Dropping a channel is dropping its weight, so all the passes are one matrix product.
    weights = batch.kept[:, :, None] * head["weight"][::2, :, 0, 0] / (1 - DROPOUT)
    logits = (
        (weights.flatten(1, 2) @ features.flatten(2)).float().view(tiles, dropout.PASSES, -1, rows * columns)
    )
    passes = (logits + head["bias"][::2, None]).sigmoid().transpose(0, 1)
    mean = passes.mean(dim=0)
    maps = torch.stack([mean, dropout.variance(passes), dropout.bald(passes), dropout.entropy(mean)], dim=1)

    across, down = (STRIDE * torch.arange(cells, device=features.device) for cells in (columns, rows))
    inside = ((down < batch.sizes[:, 1:])[:, :, None] & (across < batch.sizes[:, :1])[:, None]).view(
        tiles, 1, -1
    )
    scores = (maps.amax(dim=2) * inside).sum(dim=2) / inside.sum(dim=2)
    return torch.cat([scores, pooled_embedding(features)], dim=1)


def measure_pretrained(encoder: Encoder, batch: Batch) -> Tensor:
    _, _, coarse = encoder(batch.pixels)
    embedding = pretrained.project(functional.adaptive_max_pool2d(coarse, 4).float().mean(dim=(2, 3)))
    return functional.pad(embedding, (SCORES, 0))


def scan_scenes(
    measure: Measure, scenes: Sequence[Scene], device: torch.device, progress: Progress
) -> Iterator[Scan]:
    batch_pixels = GPU_BATCH_PIXELS if device.type == "cuda" else CPU_BATCH_PIXELS
    groups = list(_groups(scenes, BATCHES_IN_A_GROUP * batch_pixels))
    sizes = [sum(len(scene.windows) for scene in group) for group in groups]
    for group, report in zip(groups, split(progress, sizes), strict=True):
        measures = _measure_group(measure, _Tiles(group), batch_pixels, device, report)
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
    def __init__(self, scenes: Sequence[Scene]) -> None:
        self.imagery = [scene.imagery for scene in scenes for _ in range(len(scene.windows))]
        self.windows = np.concatenate([scene.windows for scene in scenes])
        self.keys = np.concatenate([dropout.tile_keys(scene.seed, scene.windows) for scene in scenes])

    def orders(self, batch_pixels: int) -> Iterator[_Order]:
        """A batch's shape follows from its tiles' size alone, so its rounding cannot depend on the shard."""
        padded = round_up(self.windows[:, 2:], PADDING)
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
        extras = self.windows[rows, 2:], dropout.kept_channels(self.keys[rows], EMBEDDING_SIZE, DROPOUT)
        tensors = [torch.from_numpy(array) for array in extras]
        return [pixels, *(tensor.pin_memory() if pinned else tensor for tensor in tensors)]


@torch.no_grad()
def _measure_group(
    measure: Measure, tiles: _Tiles, batch_pixels: int, device: torch.device, progress: Progress
) -> NDArray[np.float32]:
    orders = list(tiles.orders(batch_pixels))
    # Results stay on the device, in batch order, so that the host never waits for it mid-scan.
    measured = torch.empty(len(tiles.windows), SCORES + EMBEDDING_SIZE, device=device)
    batches = prepared_ahead(partial(tiles.read, pinned=device.type == "cuda"), orders, device)
    done = 0
    for order, tensors in zip(orders, _on_device(batches, device), strict=True):
        progress(done / len(measured))
        measured[done : done + len(order.rows)] = measure(Batch(*tensors))[: len(order.rows)]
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
