"""A scene for outlining: dark ground, with bright squares at the same places in every tile."""

import numpy as np

from tests.raster.samples import speckle
from tests.support.imagery import raster

TILE = 64
SQUARES = [(8, 10, 24, 26), (36, 34, 54, 52)]
BRIGHT = [240, 200, 120]


def add_field(project, folder, name="field.tif", *, tiles=3, **profile):
    """Of `tiles` tiles a side."""
    pixels = speckle(3, tiles * TILE, tiles * TILE, high=40)
    inside = np.zeros((TILE, TILE), bool)
    for left, top, right, bottom in SQUARES:
        inside[top:bottom, left:right] = True
    pixels[:, np.tile(inside, (tiles, tiles))] = np.array(BRIGHT)[:, None]
    return project.add_scene(raster(folder, name, pixels=pixels, **profile))
