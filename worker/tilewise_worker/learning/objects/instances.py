"""From the network's maps to separate objects."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from tilewise_worker.learning.interface import ObjectMask

EIGHT_NEIGHBOURS = np.ones((3, 3), np.bool_)


@dataclass(frozen=True)
class Thresholds:
    body: float = -1.0
    """The logit above which a pixel belongs to some object."""
    core: float = -1.0
    """The logit above which a pixel belongs to an object's core."""
    peak: float = 1.5
    """The core logit that an object must reach somewhere."""
    smallest_area: float = 0.0
    """In pixels."""


@dataclass(frozen=True)
class Candidate:
    mask: ObjectMask
    margin: float
    """How far its highest core logit lies above the threshold."""


def separate(
    logits: NDArray[np.float32], thresholds: Thresholds, *, class_index: int, x: int, y: int
) -> list[Candidate]:
    """One candidate for each sure core, with the body pixels nearest to it, and one for a body with none.

    Takes the (2, height, width) body and core logits of one class in a window at (x, y).
    """
    bodies, _ = ndimage.label(logits[0] > thresholds.body, EIGHT_NEIGHBOURS)
    found = []
    for number, box in enumerate(ndimage.find_objects(bodies), start=1):
        body = bodies[box] == number
        if np.count_nonzero(body) < thresholds.smallest_area:
            continue
        heights = np.where(body, logits[1][box], -np.inf)
        cores, _ = ndimage.label(heights > thresholds.core, EIGHT_NEIGHBOURS)
        sure = np.unique(cores[heights > thresholds.peak])
        cores *= np.isin(cores, sure)
        owners = body.astype(np.int32)
        if len(sure) > 1:
            nearest = ndimage.distance_transform_edt(cores == 0, return_distances=False, return_indices=True)
            owners *= cores[tuple(nearest)]
        for owner, extent in enumerate(ndimage.find_objects(owners), start=1):
            if extent is None:
                continue
            rows, columns = extent
            pixels = owners[rows, columns] == owner
            if np.count_nonzero(pixels) >= thresholds.smallest_area:
                left, top = x + box[1].start + columns.start, y + box[0].start + rows.start
                margin = float(heights[rows, columns][pixels].max()) - thresholds.peak
                found.append(Candidate(ObjectMask(class_index, left, top, pixels), margin))
    return found
