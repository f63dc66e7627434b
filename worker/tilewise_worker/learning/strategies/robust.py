"""Robust k-center: the least radius that covers all but a few outliers (Sener and Savarese, 2018).

Radii and distances are squared throughout.
"""

import heapq
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from tilewise_worker.learning.strategies.geometry import (
    DISTANCES_AT_ONCE,
    Points,
    greedy_k_center,
    nearest_squared_distances,
    squared_distances,
)

MOST_PAIRS = 8_000_000
"""Bounds memory. With more pairs inside the greedy radius, only smaller radii are tried."""
MOST_SOLVED_PAIRS = 200_000
"""On larger programs the solver overruns its time limit."""

Solver = Callable[[sparse.csr_array], list[int] | None]
"""From which centre would cover which point, to centres that cover enough; None if it finds none."""


def robust_k_center(
    points: Points, centres: Points, count: int, *, outliers: int, seconds: float
) -> list[int]:
    """`count` points, farthest first, whose radius is never above that of the greedy choice.

    Bisects the radius twice: with a quick covering rule, then with the paper's integer program. The result
    is optimal and repeatable if every program is solved in time; otherwise it is the best found.
    """
    deadline = time.monotonic() + seconds
    best = greedy_k_center(points, centres, count)
    nearest = nearest_squared_distances(points, centres)
    remaining = np.minimum(nearest, nearest_squared_distances(points, points[best]))
    remaining[best] = 0
    radius = np.sort(remaining)[::-1][outliers] if outliers < len(points) else 0
    if radius == 0 or (pairs := _near_pairs(points, nearest, radius, deadline)) is None:
        return best
    radii = pairs.radii()
    for solver in (
        partial(_cover_greedily, count=count, outliers=outliers),
        partial(_cover_exactly, count=count, outliers=outliers, deadline=deadline),
    ):
        found, radii = _bisect(pairs, radii, solver, deadline)
        best = best if found is None else found
    ordered = [best[place] for place in greedy_k_center(points[best], centres, len(best))]
    return extend_greedily(points, centres, ordered, count)


def extend_greedily(points: Points, centres: Points, chosen: list[int], count: int) -> list[int]:
    """`chosen`, then the farthest of the other points until there are `count`."""
    rest = np.delete(np.arange(len(points)), chosen)
    more = greedy_k_center(points[rest], np.vstack([centres, points[chosen]]), count - len(chosen))
    return [*chosen, *rest[more].tolist()]


@dataclass(frozen=True)
class _Pairs:
    """Each centre and point that lie less than `reach` apart, in order of centre."""

    centre: NDArray[np.int32]
    point: NDArray[np.int32]
    distance: NDArray[np.float32]
    nearest: NDArray[np.float32]
    """(points,) to the centres that were given."""
    reach: float

    def radii(self) -> NDArray[np.float32]:
        """Ascending. What is covered changes only at these."""
        return np.unique(np.concatenate([self.distance, self.nearest[self.nearest < self.reach]]))

    def covering(self, radius: float) -> sparse.csr_array:
        """(points, points that the given centres leave uncovered)."""
        uncovered = self.nearest > radius
        kept = (self.distance <= radius) & uncovered[self.point]
        columns = (np.cumsum(uncovered, dtype=np.int32) - 1)[self.point[kept]]
        starts = np.searchsorted(self.centre[kept], np.arange(len(uncovered) + 1, dtype=np.int32))
        ones = np.ones(len(columns), np.int8)
        return sparse.csr_array((ones, columns, starts), shape=(len(uncovered), int(uncovered.sum())))


def _near_pairs(points: Points, nearest: NDArray[np.float32], reach: float, deadline: float) -> _Pairs | None:
    places, distances = [], []
    step = max(64, DISTANCES_AT_ONCE // len(points))
    for start in range(0, len(points), step):
        if time.monotonic() >= deadline:
            return None
        block = squared_distances(points[start : start + step], points)
        np.fill_diagonal(block[:, start:], 0)
        near = np.flatnonzero(block < np.minimum(nearest, reach))
        places.append(near + start * len(points))
        distances.append(block.ravel()[near])
        if sum(map(len, places)) > MOST_PAIRS:
            place, distance = np.concatenate(places), np.concatenate(distances)
            reach = float(np.partition(distance, MOST_PAIRS // 2)[MOST_PAIRS // 2])
            places, distances = [place[distance < reach]], [distance[distance < reach]]
    centre, point = (each.astype(np.int32) for each in np.divmod(np.concatenate(places), len(points)))
    return _Pairs(centre, point, np.concatenate(distances), nearest, reach)


def _bisect(
    pairs: _Pairs, radii: NDArray[np.float32], solver: Solver, deadline: float
) -> tuple[list[int] | None, NDArray[np.float32]]:
    """The centres for the least radius that the solver manages, and the radii below that."""
    best, low, high = None, 0, len(radii)
    while low < high and time.monotonic() < deadline:
        middle = (low + high) // 2
        found = solver(pairs.covering(radii[middle]))
        if found is None:
            low = middle + 1
        else:
            best, high = found, middle
    return best, radii[:high]


def _cover_greedily(covering: sparse.csr_array, *, count: int, outliers: int) -> list[int] | None:
    """Repeatedly takes the centre that covers most of what is left."""
    starts = covering.indptr.tolist()
    uncovered = np.ones(covering.shape[1], np.bool_)
    left = len(uncovered)
    # Gains only shrink, so a stale one is an upper bound.
    queue = [(starts[centre] - starts[centre + 1], centre) for centre in range(covering.shape[0])]
    heapq.heapify(queue)
    chosen: list[int] = []
    while left > outliers:
        stale, centre = heapq.heappop(queue)
        if -stale * (count - len(chosen)) < left - outliers:
            return None
        reached = covering.indices[starts[centre] : starts[centre + 1]]
        gain = int(np.count_nonzero(uncovered[reached]))
        if gain < -stale:
            heapq.heappush(queue, (-gain, centre))
        else:
            chosen.append(centre)
            uncovered[reached] = False
            left -= gain
    return chosen


def _cover_exactly(
    covering: sparse.csr_array, *, count: int, outliers: int, deadline: float
) -> list[int] | None:
    """The paper's feasibility program, less its assignment variables: a point needs a centre in reach."""
    if covering.nnz > MOST_SOLVED_PAIRS:
        return None
    centres, points = covering.shape
    is_centre = np.repeat([1, 0], [centres, points])
    result = milp(
        is_centre,
        integrality=is_centre,
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(sparse.hstack([covering.T, sparse.eye_array(points)]), lb=1),
            LinearConstraint([is_centre, 1 - is_centre], ub=[count, outliers]),
        ],
        # Any solution will do, and one hard radius must leave time for easier ones.
        options={"mip_rel_gap": 1, "time_limit": max(deadline - time.monotonic(), 0) / 3},
    )
    return None if result.x is None else np.flatnonzero(result.x[:centres] > 0.5).tolist()
