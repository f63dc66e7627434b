"""Monte Carlo dropout before a network's last layer, and the scores made from its passes."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

PASSES = 10


def tile_keys(seed: int, windows: NDArray[np.int64]) -> NDArray[np.uint64]:
    """(tiles,) seeds that depend only on the scene's seed and each tile's position."""
    x, y = windows[:, :2].astype(np.uint64).T
    return _scramble(_scramble(np.array([seed % 2**64], np.uint64)) ^ (x << np.uint64(32) | y))


def kept_channels(keys: NDArray[np.uint64], channels: int, rate: float) -> NDArray[np.bool_]:
    """(tiles, PASSES, channels): what each tile's passes keep, the same on every device.

    `rate` is a multiple of 1/256, as each channel draws one byte.
    """
    counters = np.arange(-(-PASSES * channels // 8), dtype=np.uint64)
    draws = _scramble(keys[:, None] + counters).view(np.uint8)[:, : PASSES * channels]
    return draws.reshape(len(keys), PASSES, channels) >= round(256 * rate)


def entropy(probabilities: Tensor) -> Tensor:
    """Of each yes-or-no prediction, in nats."""
    yes = probabilities.clamp(1e-7, 1 - 1e-7)
    return -(yes * yes.log() + (1 - yes) * (1 - yes).log())


def variance(probabilities: Tensor) -> Tensor:
    """Between passes (Goupilleau et al.). Takes (passes, ...) probabilities; returns (...)."""
    return (probabilities - probabilities.mean(dim=0)).square().mean(dim=0)


def bald(probabilities: Tensor) -> Tensor:
    """Mutual information between prediction and weights (Houlsby et al., 2011).

    Takes (passes, ...) probabilities; returns (...) nats.
    """
    return torch.relu(entropy(probabilities.mean(dim=0)) - entropy(probabilities).mean(dim=0))


def _scramble(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64: a generator for each tile would cost more than scanning it on a GPU."""
    values = (values + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)
