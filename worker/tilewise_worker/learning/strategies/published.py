"""The strategies and baselines of the two papers."""

import math

import numpy as np

from tilewise_worker.learning.strategies.geometry import greedy_k_center
from tilewise_worker.learning.strategies.pool import Pick, Pool, picks
from tilewise_worker.learning.strategies.robust import extend_greedily, robust_k_center

OUTLIER_SHARE = 1e-4
CORE_SET_SECONDS = 10.0


def dropout_variance(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    """The pre-selected tiles with the most variance between dropout passes (Goupilleau et al.)."""
    rows = pool.preselect(count, rng)
    order = np.argsort(-pool.per_full_tile(pool.scan.variance)[rows], kind="stable")
    return picks(rows[order[:count]], "The model's answer varies here.")


def core_set(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    """Robust k-center among the pre-selected tiles, with k the batch (Goupilleau et al.); then a reserve."""
    rows = pool.preselect(count, rng)
    points, labelled = pool.embeddings(rows), pool.embeddings(pool.labelled)
    outliers = math.ceil(OUTLIER_SHARE * len(rows))
    size = min(pool.batch or count, count)
    batch = robust_k_center(points, labelled, size, outliers=outliers, seconds=CORE_SET_SECONDS)
    order = extend_greedily(points, labelled, batch, count)
    return picks(rows[order], "This stands for tiles that are unlike those labelled so far.")


def k_center(pool: Pool, count: int, rng: np.random.Generator) -> list[Pick]:
    """The pre-selected tiles farthest from all that is labelled or picked: Core-Set, but greedy."""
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
