"""Batches of randomly placed, turned, scaled and recoloured crops of the labelled tiles."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from tilewise_worker.learning.devices import upload
from tilewise_worker.learning.objects.examples import Examples
from tilewise_worker.learning.objects.mistakes import Mistakes


@dataclass(frozen=True)
class Cropping:
    size: int = 64
    """In shrunk pixels."""
    near_object: float = 0.5
    """The share of crops placed on an object."""
    near_mistake: float = 0.25
    """The share placed where the network sees an object that is not there."""
    paste: float = 0.5
    """The chance that a crop with no object of its own is given those of another."""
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
    donors: NDArray[np.int64]
    """(crops,) the crop whose objects are pasted onto each; itself for none."""


@dataclass(frozen=True)
class Crops:
    pixels: Tensor
    """(crops, 3, size, size)."""
    targets: Tensor
    """(crops, classes, 2, size, size)."""
    known: Tensor
    """(crops, classes, 1, size, size): 1 where a label speaks for the pixel and the class."""


def cut_out(
    examples: Examples, mistakes: Mistakes | None, cropping: Cropping, count: int, rng: np.random.Generator
) -> Cutouts:
    side = 2 * math.ceil(cropping.size * cropping.zoom / math.sqrt(2))
    layers = np.zeros((count, 4 + 2 * examples.classes, side, side), np.uint8)
    asked = np.zeros((count, examples.classes), np.bool_)
    # Evenly spaced, so that each kind of crop gets its share of a batch of any size.
    draws = (np.arange(count) + rng.random()) / count
    on_objects = int(np.count_nonzero(draws < cropping.near_object))
    for crop, draw in enumerate(draws):
        if crop < on_objects:
            row, centre = _near_object(examples, cropping.size / 3, rng)
        elif mistakes and draw > 1 - cropping.near_mistake:
            row, centre = mistakes.draw(rng)
            centre += rng.uniform(-1, 1, 2) * cropping.size / 3
        else:
            row = int(rng.choice(len(examples.tiles), p=examples.sizes.prod(axis=1) / examples.area))
            centre = rng.uniform(0, examples.sizes[row])
        inset = np.minimum(cropping.size / 3, examples.sizes[row] / 2)
        left, top = np.clip(centre, inset, examples.sizes[row] - inset).astype(np.int64) - side // 2
        source = examples.layers(row)[:, max(top, 0) : top + side, max(left, 0) : left + side]
        layers[crop, :, max(-top, 0) :, max(-left, 0) :][:, : source.shape[1], : source.shape[2]] = source
        asked[crop] = examples.tiles[row].asked
    crops = np.arange(count)
    pasted = (crops >= on_objects) & (rng.random(count) < cropping.paste)
    donors = np.where(pasted, crops % max(on_objects, 1), crops)
    warps, colours = _warps(cropping, side, count, rng), _colours(cropping.colour, count, rng)
    return Cutouts(layers, warps, colours, asked, donors)


def warp(cutouts: Cutouts, size: int, device: torch.device) -> Crops:
    layers, warps, colours, asked = (
        upload(array, device).float()
        for array in (cutouts.layers, cutouts.warps, cutouts.colours, cutouts.asked)
    )
    grid = functional.affine_grid(warps, [len(layers), 1, size, size], align_corners=False)
    warped = functional.grid_sample(layers, grid, align_corners=False) / 255
    warped = _pasted(warped, upload(cutouts.donors, device))
    # The fourth layer is 1 inside the tile, so the colour shift leaves the outside black, like no data.
    pixels = (colours @ warped[:, :4].flatten(2)).view(-1, 3, size, size).clamp(0, 1) * 255
    known = (warped[:, None, 3:4] > 0.99) * asked[:, :, None, None, None]
    return Crops(pixels, warped[:, 4:].reshape(len(layers), -1, 2, size, size), known)


def _pasted(layers: Tensor, donors: Tensor) -> Tensor:
    """Gives each crop its donor's objects, mirrored, unless they would cover one of its own."""
    given = layers[donors].flip(2)
    own, cover = (each[:, 4::2].amax(dim=1, keepdim=True) for each in (layers, given))
    is_clear = (own * cover).amax(dim=(1, 2, 3)) == 0
    wanted = is_clear & (donors != torch.arange(len(donors), device=donors.device))
    return layers.lerp(given, cover * wanted[:, None, None, None])


def _near_object(
    examples: Examples, least_spread: float, rng: np.random.Generator
) -> tuple[int, NDArray[np.float64]]:
    """A tile, and an (x, y) in it."""
    row, mask = examples.objects[rng.integers(len(examples.objects))]
    x, y, _, _ = examples.tiles[row].window
    half = np.array(mask.pixels.shape[::-1]) / 2
    spread = np.maximum(half / examples.shrink, least_spread)
    return row, np.add(half, (mask.x - x, mask.y - y)) / examples.shrink + rng.uniform(-spread, spread)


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
    shift = (1 - np.exp(contrast) + brightness) * np.full((3, 1), 0.5)
    return np.concatenate([mixing, shift], axis=2).astype(np.float32)
