"""Choosing points that cover a set of embeddings."""

import heapq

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


def herd(
    points: Points,
    covered_by: Points,
    count: int,
    *,
    weights: NDArray[np.float32],
    fitness: NDArray[np.float32],
    reach: float,
) -> list[int]:
    """Repeatedly takes the point that adds most weighted kernel coverage of all the points.

    After Bae, Sutherland and Oliveira's uncertainty herding. `weights` says how much each point is worth
    covering, and `fitness` scales its gain as a pick. The Gaussian kernel's squared radius is `reach`
    times the median squared distance. Memory is quadratic in the points.
    """
    kernel = squared_distances(points, points)
    sample = kernel[:: max(1, len(points) // 64)]
    squared_radius = max(reach * float(np.median(sample)), 1e-12)
    kernel *= -1 / squared_radius
    # Denormal numbers would slow every later pass over the kernel.
    np.exp(np.maximum(kernel, -30, out=kernel), out=kernel)
    covered = np.exp(-nearest_squared_distances(points, covered_by) / squared_radius)

    def gain(point: int) -> float:
        return float(fitness[point] * (np.maximum(kernel[point] - covered, 0) @ weights))

    # Gains only shrink, so a stale gain is an upper bound and most are never computed again.
    queue = [(-gain(point), point) for point in range(len(points))]
    heapq.heapify(queue)
    chosen: list[int] = []
    while len(chosen) < count:
        _, point = heapq.heappop(queue)
        entry = (-gain(point), point)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            chosen.append(point)
            np.maximum(covered, kernel[point], out=covered)
    return chosen


def _squared_norms(points: Points) -> NDArray[np.float32]:
    return np.asarray(np.einsum("ij,ij->i", points, points))
