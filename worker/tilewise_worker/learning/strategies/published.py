"""The strategies and baselines of the two papers."""

import numpy as np

from tilewise_worker.learning.strategies.geometry import greedy_k_center
from tilewise_worker.learning.strategies.pool import Pick, Pool, picks


def dropout_variance(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    """The pre-selected tiles with the most variance between dropout passes (Goupilleau et al.)."""
    rows = pool.preselect(count, rng)
    order = np.argsort(-pool.per_full_tile(pool.scan.variance)[rows], kind="stable")
    return picks(rows[order[:count]], "The model's answer varies here.")


def k_center(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    """The pre-selected tiles farthest from all that is labelled or picked (Goupilleau et al.)."""
    rows = pool.preselect(count, rng)
    order = greedy_k_center(pool.embeddings(rows), pool.embeddings(pool.labelled), count)
    return picks(rows[order], "This is unlike the tiles labelled so far.")


def bald(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    """The tiles of the whole pool that tell most about the weights (Ragia and Panagiotopoulou)."""
    return picks(pool.top(pool.scan.bald, count, rng), "The model disagrees with itself here.")


def random(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    return picks(rng.permutation(np.flatnonzero(pool.candidates))[:count], "This was drawn at random.")


def random_preselected(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    """The baseline that Goupilleau et al. call Random."""
    rows = rng.permutation(pool.preselect(count, rng))[:count]
    return picks(rows, "This was drawn at random from where the model responds most.")
