"""Choices of tiles that need the answers beforehand, and so exist only in a simulation."""

import numpy as np
from numpy.typing import NDArray

from tilewise.errors import InvalidInputError

UNLIMITED_POSITIVE_SHARE = 0.9

Tiles = NDArray[np.bool_]
"""(tiles,) over the whole pool."""


def start_set(positive: Tiles, *, size: int, positives: int | None, rng: np.random.Generator) -> Tiles:
    """`size` tiles at random, exactly `positives` of them positive if that is given."""
    if positives is None or size == 0:
        return _draw(np.ones_like(positive), size, rng)
    if positives > positive.sum() or size - positives > (~positive).sum():
        raise InvalidInputError(
            f"The start set needs {positives} positive tiles and {size - positives} negative ones, but the "
            f"pool has {positive.sum()} and {(~positive).sum()}. Change --start or --start-positive."
        )
    return _draw(positive, positives, rng) | _draw(~positive, size - positives, rng)


def unlimited(positive: Tiles, labelled: Tiles, rng: np.random.Generator) -> Tiles:
    """`labelled`, every positive tile, and negative ones until they make a tenth (Goupilleau et al.)."""
    wanted = round(int(positive.sum()) * (1 / UNLIMITED_POSITIVE_SHARE - 1))
    missing = max(0, wanted - int((labelled & ~positive).sum()))
    return labelled | positive | _draw(~positive & ~labelled, missing, rng)


def _draw(among: Tiles, count: int, rng: np.random.Generator) -> Tiles:
    drawn = np.zeros_like(among)
    drawn[rng.permutation(np.flatnonzero(among))[:count]] = True
    return drawn
