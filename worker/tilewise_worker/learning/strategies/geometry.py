"""Choosing points that cover a set of embeddings."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float32]
"""(points, dimensions)."""

DISTANCES_AT_ONCE = 2**21
CONTENDERS = 512


def squared_distances(points: Points, others: Points) -> NDArray[np.float32]:
    """(points, others)."""
    distances: NDArray[np.float32] = points @ (-2 * others.T)
    distances += _squared_norms(points)[:, None]
    distances += _squared_norms(others)
    return np.maximum(distances, 0, out=distances)


def nearest_squared_distances(points: Points, others: Points) -> NDArray[np.float32]:
    """(points,) to the nearest of `others`; infinite if there are none."""
    nearest = np.full(len(points), np.inf, np.float32)
    step = max(64, DISTANCES_AT_ONCE // max(len(points), 1))
    for start in range(0, len(others), step):
        block = others[start : start + step]
        partial = (-2 * block) @ points.T
        partial += _squared_norms(block)[:, None]
        np.minimum(nearest, partial.min(axis=0), out=nearest)
    nearest += _squared_norms(points)
    return nearest.clip(min=0)


def greedy_k_center(points: Points, centres: Points, count: int) -> list[int]:
    """Repeatedly takes the point farthest from every centre so far (Sener and Savarese, 2018).

    Distances only shrink, so while one of the farthest few beats the bound on all the rest, it is the
    farthest of all. The rest are brought up to date in one matrix product when that stops being so.
    """
    distance = nearest_squared_distances(points, centres)
    chosen: list[int] = []
    while len(chosen) < count:
        order = np.argsort(-distance, kind="stable")
        contenders = np.sort(order[:CONTENDERS])
        bound = max(distance[order[CONTENDERS]], 0) if len(order) > CONTENDERS else 0
        between = squared_distances(points[contenders], points[contenders])
        current = distance[contenders]
        taken: list[int] = []
        while len(chosen) + len(taken) < count and current[best := current.argmax()] >= bound:
            taken.append(int(contenders[best]))
            np.minimum(current, between[best], out=current)
            current[best] = -1
        np.minimum(distance, nearest_squared_distances(points, points[taken]), out=distance)
        distance[taken] = -1
        chosen += taken
    return chosen


def _squared_norms(points: Points) -> NDArray[np.float32]:
    return np.asarray(np.einsum("ij,ij->i", points, points))
