"""Choosing points that are both typical and unlike each other."""

import heapq

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.strategies.geometry import Points, nearest_squared_distances, squared_distances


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
