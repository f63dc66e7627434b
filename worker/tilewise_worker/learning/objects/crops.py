"""Batches of randomly placed, turned, scaled and recoloured crops of the labelled tiles."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from tilewise_worker.learning.objects.examples import Examples


@dataclass(frozen=True)
class Cropping:
    size: int = 96
    near_object: float = 0.5
    """The share of crops placed on an object."""
    zoom: float = 1.35
    colour: float = 0.25


@dataclass(frozen=True)
class Cutouts:
    """Squares around each crop's centre, large enough for any turn and zoom, and how to warp them."""

    layers: NDArray[np.uint8]
    warps: NDArray[np.float32]
    """(crops, 2, 3), as `affine_grid` takes them."""
    colours: NDArray[np.float32]
    """(crops, 3, 4) affine maps of RGB."""
    asked: NDArray[np.bool_]


@dataclass(frozen=True)
class Crops:
    pixels: Tensor
    """(crops, 3, size, size)."""
    targets: Tensor
    """(crops, classes, 2, size, size)."""
    known: Tensor
    """(crops, classes, 1, size, size): 1 where a label speaks for the pixel and the class."""


def cut_out(examples: Examples, cropping: Cropping, count: int, rng: np.random.Generator) -> Cutouts:
    side = math.ceil(cropping.size * cropping.zoom * math.sqrt(2))
    layers = np.zeros((count, 4 + 2 * examples.classes, side, side), np.uint8)
    asked = np.zeros((count, examples.classes), np.bool_)
    for crop in range(count):
        row, centre = _place(examples, cropping, crop < cropping.near_object * count, rng)
        left, top = centre - side // 2
        source = examples.layers(row)[:, max(top, 0) : top + side, max(left, 0) : left + side]
        layers[crop, :, max(-top, 0) :, max(-left, 0) :][:, : source.shape[1], : source.shape[2]] = source
        asked[crop] = examples.tiles[row].asked
    return Cutouts(layers, _warps(cropping, side, count, rng), _colours(cropping.colour, count, rng), asked)


def warp(cutouts: Cutouts, size: int, device: torch.device) -> Crops:
    layers, warps, colours, asked = (
        torch.from_numpy(array).to(device).float()
        for array in (cutouts.layers, cutouts.warps, cutouts.colours, cutouts.asked)
    )
    grid = functional.affine_grid(warps, [len(layers), 1, size, size], align_corners=False)
    warped = functional.grid_sample(layers, grid, align_corners=False)
    # The fourth layer is 1 inside the tile, so the colour shift leaves the outside black, like no data.
    pixels = (colours @ warped[:, :4].flatten(2)).view(-1, 3, size, size).clamp(0, 255)
    known = (warped[:, None, 3:4] > 0.99) * asked[:, :, None, None, None]
    return Crops(pixels, warped[:, 4:].reshape(len(layers), -1, 2, size, size), known)


def _place(
    examples: Examples, cropping: Cropping, on_object: bool, rng: np.random.Generator
) -> tuple[int, NDArray[np.int64]]:
    """A tile, and the (x, y) of a crop's centre in it."""
    if on_object:
        row, mask = examples.objects[rng.integers(len(examples.objects))]
        x, y, width, height = examples.tiles[row].window
        extent = np.array(mask.pixels.shape[::-1])
        spread = np.maximum(extent / 2, cropping.size / 3)
        centre = extent / 2 + (mask.x - x, mask.y - y) + rng.uniform(-spread, spread)
    else:
        row = int(rng.choice(len(examples.tiles), p=examples.areas / examples.areas.sum()))
        _, _, width, height = examples.tiles[row].window
        centre = rng.uniform(0, (width, height))
    inset = np.minimum(cropping.size / 3, (width / 2, height / 2))
    return row, np.clip(centre, inset, np.array([width, height]) - inset).astype(np.int64)


def _warps(cropping: Cropping, side: int, count: int, rng: np.random.Generator) -> NDArray[np.float32]:
    angle = rng.uniform(0, 2 * np.pi, count)
    scale = cropping.zoom ** rng.uniform(-1, 1, count) * cropping.size / side
    flip = rng.choice([-1, 1], count)
    cosine, sine, zero = scale * np.cos(angle), scale * np.sin(angle), np.zeros(count)
    warps = np.stack([flip * cosine, -sine, zero, flip * sine, cosine, zero], axis=1)
    return warps.reshape(count, 2, 3).astype(np.float32)


def _colours(strength: float, count: int, rng: np.random.Generator) -> NDArray[np.float32]:
    saturation, contrast, brightness = rng.uniform(-strength, strength, (3, count, 1, 1))
    cast = np.exp(rng.uniform(-strength, strength, (count, 3, 1)) / 3)
    mixing = (np.eye(3) + 2 * saturation * (np.eye(3) - 1 / 3)) * np.exp(contrast) * cast
    shift = 128 * (1 - np.exp(contrast) + brightness) * np.ones((3, 1))
    return np.concatenate([mixing, shift], axis=2).astype(np.float32)
