"""The pixels that a label file is drawn in: its scene's, or those of the scene's original file."""

from dataclasses import dataclass

import numpy as np
from affine import Affine
from shapely import MultiPolygon, affinity, box

from tilewise.errors import InvalidInputError
from tilewise.raster.description import SceneDescription
from tilewise.raster.outlines import polygonal
from tilewise.raster.overlap import Windows


@dataclass(frozen=True)
class Frame:
    width: int
    height: int
    scene: SceneDescription
    to_scene: Affine

    def place(self, outline: MultiPolygon) -> MultiPolygon:
        """The part of an outline that lies in the scene, in the scene's pixels."""
        moved = affinity.affine_transform(outline, self.to_scene.to_shapely())
        inside = box(0, 0, self.scene.width, self.scene.height)
        return moved if inside.covers(moved) else polygonal(moved & inside)

    def windows(self, in_scene: Windows) -> Windows:
        """The nearest windows of this frame, none of them empty."""
        size = np.array([self.width, self.height])
        start, stop = (
            np.column_stack(~self.to_scene @ tuple(corners.T)).round().astype(np.int64)
            for corners in (in_scene[:, :2], in_scene[:, :2] + in_scene[:, 2:])
        )
        start = start.clip(0, size - 1)
        return np.hstack([start, stop.clip(start + 1, size) - start])


def frame_of(scene: SceneDescription, *, width: int | None, height: int | None) -> Frame:
    """For labels of this size. With none stated, they are for the file that the user has."""
    frames, original = [Frame(scene.width, scene.height, scene, Affine.identity())], scene.original
    if original and original.to_scene:
        frames.insert(0, Frame(original.width, original.height, scene, Affine(*original.to_scene)))
    elif original and (width, height) != (scene.width, scene.height):
        raise InvalidInputError(
            "Its scene was warped to the working resolution, which labels cannot follow. "
            "Import them in a project that has none."
        )
    for frame in frames:
        if (width or frame.width, height or frame.height) == (frame.width, frame.height):
            return frame
    raise InvalidInputError(
        f"Its labels are for {width} × {height} pixels, but its scene is "
        f"{frames[0].width} × {frames[0].height}. Export them at the scene's size."
    )
