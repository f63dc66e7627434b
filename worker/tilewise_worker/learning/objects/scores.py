"""A tile's scores and embedding, from one pass of a network."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from tilewise_worker.learning import dropout, pretrained
from tilewise_worker.learning.objects.network import BODY, CORE, DROPOUT, Segmenter
from tilewise_worker.learning.objects.unet import Encoder
from tilewise_worker.learning.scans import EMBEDDING_SIZE, SCORES

PEAK_WINDOW = 5


@dataclass(frozen=True)
class Batch:
    pixels: Tensor
    """(tiles, 3, height, width)."""
    shares: Tensor
    """(tiles, 2): how much of the width and the height is tile, not padding."""
    kept: Tensor
    """(tiles, passes, channels) dropout masks."""


def pooled_embedding(features: Tensor) -> Tensor:
    """Max-pools (tiles, channels, rows, columns) to 8 × 8, then averages (Goupilleau et al.)."""
    tiles, channels, rows, columns = features.shape
    cells = features.permute(0, 2, 3, 1).reshape(tiles, 8, rows // 8, 8, columns // 8, channels)
    return cells.amax(dim=2).amax(dim=3).float().mean(dim=(1, 2))


def doubt(cores: Tensor) -> Tensor:
    """The entropy of each peak of (tiles, classes, rows, columns) core logits, and zero elsewhere.

    Each possible object counts once. Entropy over all pixels would mostly count the edges of sure ones.
    """
    padded = functional.pad(cores, (PEAK_WINDOW // 2,) * 4, value=-torch.inf)
    # Down and then across, which on one channel is several times as fast as pooling.
    down = padded.unfold(2, cores.shape[2], 1).amax(dim=2).mT
    is_peak = cores == down.unfold(3, cores.shape[3], 1).amax(dim=3)
    return dropout.entropy(cores.sigmoid()) * is_peak


def measure_trained(network: Segmenter, batch: Batch) -> Tensor:
    features = network.features(batch.pixels)
    tiles, _, rows, columns = features.shape
    head = network.head.state_dict()
    # Dropping a channel is dropping its weight, so the passes and the undropped cores are one matrix product.
    dropped = batch.kept[:, :, None] * head["weight"][BODY::2, :, 0, 0] / (1 - DROPOUT)
    weights = torch.cat([dropped, head["weight"][CORE::2, :, 0, 0].expand(tiles, 1, -1, -1)], dim=1)
    # With the cells on the left, channels-last features need no copy.
    by_cell = features.permute(0, 2, 3, 1).flatten(1, 2) @ weights.flatten(1, 2).mT
    logits = by_cell.mT.contiguous().float().view(*weights.shape[:3], rows, columns)
    passes = (logits[:, :-1] + head["bias"][BODY::2, None, None]).sigmoid().transpose(0, 1)
    cores = logits[:, -1] + head["bias"][CORE::2, None, None]
    maps = torch.stack(
        [passes.mean(dim=0), dropout.variance(passes), dropout.bald(passes), doubt(cores)], dim=1
    )

    across, down = (torch.arange(cells, device=features.device) / cells for cells in (columns, rows))
    inside = (down < batch.shares[:, 1:])[:, None, :, None] & (across < batch.shares[:, :1])[:, None, None]
    scores = (maps.amax(dim=2) * inside).sum(dim=(2, 3)) / inside.sum(dim=(2, 3))
    return torch.cat([scores, _fitted(pooled_embedding(features))], dim=1)


def measure_pretrained(encoder: Encoder, batch: Batch) -> Tensor:
    *_, coarse = encoder(batch.pixels)
    embedding = _fitted(functional.adaptive_max_pool2d(coarse, 4).float().mean(dim=(2, 3)))
    return functional.pad(embedding, (SCORES, 0))


def _fitted(embedding: Tensor) -> Tensor:
    """(tiles, EMBEDDING_SIZE), whatever the network's width."""
    spare = EMBEDDING_SIZE - embedding.shape[1]
    return functional.pad(embedding, (0, spare)) if spare >= 0 else pretrained.project(embedding)
