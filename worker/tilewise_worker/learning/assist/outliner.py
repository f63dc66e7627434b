"""Turns a gesture into an outline, by showing SAM an enlarged crop around it."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from torch.nn import functional

from tilewise_worker.learning.assist.crop import Crop, Points
from tilewise_worker.learning.assist.sam import Role, Sam
from tilewise_worker.learning.devices import choose_device
from tilewise_worker.learning.interface import Imagery, ObjectMask
from tilewise_worker.learning.objects.instances import EIGHT_NEIGHBOURS
from tilewise_worker.learning.objects.masks import area, boxes, iou

ROUGH, FINE = 224, 448
"""Sides of SAM's input. The larger costs four times as much."""
SEARCHED_SIDES = (192, 768)
"""In scene pixels, around a click, until one holds a whole object."""
AROUND_BOX, AROUND_GUESS = 1.4, 1.6
PREFERENCE_FOR_WHOLES = 0.3
"""On the logarithm of the area: SAM is often surer of a fuselage than of its aircraft."""
CORNERS = [Role.TOP_LEFT, Role.BOTTOM_RIGHT]


@dataclass(frozen=True)
class Reading:
    """One of SAM's answers to a prompt."""

    mask: ObjectMask
    quality: float
    is_whole: bool
    """Whether it ends inside the crop."""


class Outliner:
    """Works in scene pixels, and gives None where it sees no object."""

    def __init__(self, *, weights_folder: Path | None, device: str | None) -> None:
        self._sam = Sam(weights_folder, choose_device(device))
        # A first pass at each size chooses its kernels, which would slow the first gesture.
        for size in (ROUGH, FINE):
            self._sam.decode(self._sam.encode(torch.zeros(3, size, size)), np.zeros((2, 2)), CORNERS)

    def in_box(self, imagery: Imagery, box: list[float]) -> ObjectMask | None:
        """Takes left, top, right and bottom."""
        corners = _inside(imagery, box)
        readings = self._read(imagery, _framing(corners, AROUND_BOX), FINE, corners, CORNERS)
        return _surest(readings).mask if readings else None

    def at_point(self, imagery: Imagery, point: list[float]) -> ObjectMask | None:
        """Finds the object's extent first, and then looks closely."""
        click = _inside(imagery, point)
        guess = self._guess(imagery, click)
        if guess is None:
            return None
        corners = boxes([guess]).reshape(2, 2).cumsum(axis=0).astype(float)
        crop, points = _framing(corners, AROUND_GUESS), np.concatenate([corners, click])
        readings = self._read(imagery, crop, FINE, points, [*CORNERS, Role.INSIDE])
        return max((reading.mask for reading in readings), key=lambda mask: iou(mask, guess), default=guess)

    def _guess(self, imagery: Imagery, click: Points) -> ObjectMask | None:
        for side in SEARCHED_SIDES:
            readings = self._read(imagery, Crop.around(click, side), ROUGH, click, [Role.INSIDE])
            if readings and _surest(readings).is_whole:
                return max((reading for reading in readings if reading.is_whole), key=_plausibility).mask
        return None

    def _read(
        self, imagery: Imagery, crop: Crop, size: int, points: Points, roles: list[Role]
    ) -> list[Reading]:
        encoding = self._sam.encode(crop.read(imagery, size))
        logits, qualities = self._sam.decode(encoding, crop.relative(points), roles)
        enlarged = functional.interpolate(logits[None], crop.side, mode="bilinear")[0].numpy() > 0
        left, top, right, bottom = crop.in_scene(imagery)
        readings = []
        for inside, quality in zip(enlarged, qualities, strict=True):
            seen = inside[top - crop.y : bottom - crop.y, left - crop.x : right - crop.x]
            parts, count = ndimage.label(seen, EIGHT_NEIGHBOURS)
            if count:
                largest = int(np.bincount(parts.ravel())[1:].argmax())
                rows, columns = ndimage.find_objects(parts)[largest]
                pixels = ndimage.binary_fill_holes(parts[rows, columns] == largest + 1)
                mask = ObjectMask(0, left + columns.start, top + rows.start, pixels)
                readings.append(Reading(mask, quality, crop.surrounds(mask)))
        return readings


def _surest(readings: list[Reading]) -> Reading:
    return max(readings, key=lambda reading: reading.quality)


def _plausibility(reading: Reading) -> float:
    return reading.quality + PREFERENCE_FOR_WHOLES * math.log(area(reading.mask))


def _inside(imagery: Imagery, coordinates: list[float]) -> Points:
    return np.reshape(coordinates, (-1, 2)).astype(float).clip(0, (imagery.width, imagery.height))


def _framing(corners: Points, factor: float) -> Crop:
    return Crop.around(corners, factor * np.ptp(corners, axis=0).max())
