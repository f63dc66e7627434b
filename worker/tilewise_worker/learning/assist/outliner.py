"""Turns a gesture into an outline, by showing SAM an enlarged crop around it."""

from pathlib import Path

import numpy as np
from scipy import ndimage
from torch.nn import functional

from tilewise_worker.learning.assist.crop import Crop, Points
from tilewise_worker.learning.assist.sam import Role, Sam
from tilewise_worker.learning.devices import choose_device
from tilewise_worker.learning.interface import Imagery, LearningError, ObjectMask


class Outliner:
    def __init__(self, *, weights_folder: Path | None, device: str | None) -> None:
        self._sam = Sam(weights_folder, choose_device(device))

    def warm(self, imagery: Imagery, *, key: str, window: tuple[int, int, int, int]) -> None:
        """Crops depend on the gesture, so there is nothing to prepare."""

    def outline(
        self,
        imagery: Imagery,
        *,
        key: str,
        point: tuple[float, float] | None = None,
        box: tuple[float, float, float, float] | None = None,
    ) -> ObjectMask | None:
        """The object at a point or in a box (left, top, right, bottom), in scene pixels."""
        if box is not None:
            corners = np.reshape(box, (2, 2)).astype(float).clip(0, (imagery.width, imagery.height))
            crop = Crop.around(corners, 2 * np.ptp(corners, axis=0).max())
            return self._segment(imagery, crop, corners, [Role.TOP_LEFT, Role.BOTTOM_RIGHT])
        if point is None:
            raise LearningError("There is nothing to outline. Give a point or a box.")
        points = np.array([point], float).clip(0, (imagery.width, imagery.height))
        return self._segment(imagery, Crop.around(points, 224), points, [Role.INSIDE])

    def _segment(self, imagery: Imagery, crop: Crop, points: Points, roles: list[Role]) -> ObjectMask | None:
        logits = self._sam.decode(self._sam.encode(crop.read(imagery, 448)), crop.relative(points), roles)
        inside = functional.interpolate(logits[None, None], crop.side, mode="bilinear")[0, 0].numpy() > 0
        left, top, right, bottom = crop.in_scene(imagery)
        parts, count = ndimage.label(inside[top - crop.y : bottom - crop.y, left - crop.x : right - crop.x])
        if not count:
            return None
        largest = int(np.bincount(parts.ravel())[1:].argmax())
        rows, columns = ndimage.find_objects(parts)[largest]
        pixels = ndimage.binary_fill_holes(parts[rows, columns] == largest + 1)
        return ObjectMask(0, left + columns.start, top + rows.start, pixels)
