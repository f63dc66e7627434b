"""Tiny scenes whose answers are plain."""

from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import numpy as np
from PIL import Image

from tests.raster.samples import speckle, write

TILE = 16


def raster(folder, name=None, *, seed=0, size=128, pixels=None, **profile):
    pixels = speckle(3, size, size, high=120, seed=seed) if pixels is None else pixels
    return write(folder, pixels, **profile).path.rename(folder / (name or f"{uuid4().hex[:8]}.tif"))


@dataclass(frozen=True)
class Pair:
    before: Path
    after: Path
    mask: Path


def pair(folder, name, *, seed=0, size=128, **profile):
    """Its left half changes: it turns bright."""
    pixels, marked = speckle(3, size, size, high=120, seed=seed), np.zeros((size, size), np.uint8)
    marked[:, : size // 2] = 255
    Image.fromarray(marked).save(folder / f"{name}.png")
    before = raster(folder, f"{name}-before.tif", pixels=pixels, **profile)
    after = raster(folder, f"{name}.tif", pixels=pixels + (marked > 0) * np.uint8(120), **profile)
    return Pair(before, after, folder / f"{name}.png")


def true_answer(tile, size=128):
    return "changed" if tile["x"] < size // 2 else "unchanged"


def add_pair(project, folder, name="pool", *, seed=0, size=128, profile=None, **settings):
    made = pair(folder, name, seed=seed, size=size, **profile or {})
    return project.add_scene(made.before, made.after, **settings)
