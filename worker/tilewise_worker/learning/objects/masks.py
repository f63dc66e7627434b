"""Geometry of object masks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from tilewise_worker.learning.interface import ObjectMask

CORE_DEPTH = 0.5


@dataclass(frozen=True)
class Box(ObjectMask):
    """An object of which only a box around it is known. Its pixels are the box's."""

    angle: float
    """Of one side, in radians."""


def boxes(objects: Sequence[ObjectMask]) -> NDArray[np.int64]:
    """(objects, 4): x, y, width and height."""
    return np.array([(mask.x, mask.y, *mask.pixels.shape[::-1]) for mask in objects], np.int64).reshape(-1, 4)


def within(mask: ObjectMask, x: int, y: int, width: int, height: int) -> NDArray[np.bool_]:
    """(height, width): the mask's pixels in a window of the scene."""
    window = np.zeros((height, width), np.bool_)
    paint(window, mask, x, y)
    return window


def paint(window: NDArray[np.bool_], mask: ObjectMask, x: int, y: int) -> None:
    """Adds the mask to a window whose corner is at (x, y) in the scene."""
    source = mask.pixels[max(y - mask.y, 0) :, max(x - mask.x, 0) :]
    target = window[max(mask.y - y, 0) :, max(mask.x - x, 0) :]
    height, width = np.minimum(source.shape, target.shape)
    target[:height, :width] |= source[:height, :width]


def area(mask: ObjectMask) -> int:
    return int(np.count_nonzero(mask.pixels))


def shared_area(first: ObjectMask, second: ObjectMask) -> int:
    height, width = first.pixels.shape
    return int(np.count_nonzero(first.pixels & within(second, first.x, first.y, width, height)))


def iou(first: ObjectMask, second: ObjectMask) -> float:
    shared = shared_area(first, second)
    return shared / max(area(first) + area(second) - shared, 1)


def box_iou(box: Box, mask: ObjectMask) -> float:
    """With the box around the mask that is turned the same way."""
    extents = np.array([_extent(one, box.angle) for one in (box, mask)])
    shared = (extents[:, 1].min(axis=0) - extents[:, 0].max(axis=0)).clip(min=0).prod()
    return float(shared / ((extents[:, 1] - extents[:, 0]).prod(axis=1).sum() - shared))


def _extent(mask: ObjectMask, angle: float) -> NDArray[np.float64]:
    """(2, 2): the least and the greatest coordinates, along the angle and across it."""
    rows, columns = np.nonzero(mask.pixels)
    turned = (mask.x + columns + 1j * (mask.y + rows)) * np.exp(-1j * angle)
    points = np.column_stack([turned.real, turned.imag])
    return np.array([points.min(axis=0) - 0.5, points.max(axis=0) + 0.5])


def anchor(mask: ObjectMask) -> tuple[int, int]:
    """(x, y) of the mask's pixel nearest to its centroid. The object counts in the tile that holds it."""
    rows, columns = np.nonzero(mask.pixels)
    nearest = np.argmin((rows - rows.mean()) ** 2 + (columns - columns.mean()) ** 2)
    return mask.x + int(columns[nearest]), mask.y + int(rows[nearest])


def core(mask: ObjectMask) -> ObjectMask:
    """The part of an object that lies more than half as deep as its deepest pixel."""
    depth = ndimage.distance_transform_edt(np.pad(mask.pixels, 1))[1:-1, 1:-1]
    return ObjectMask(mask.class_index, mask.x, mask.y, depth > CORE_DEPTH * depth.max())
