"""Scenes whose answers are known, and the labels that a faultless analyst would give for their tiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.grid import Numbering, Rows, overlapping
from tilewise_worker.learning.interface import LabelledScene, ObjectMask, Scene
from tilewise_worker.learning.objects.masks import boxes, within
from tilewise_worker.learning.rescanning import number_cells


@dataclass(frozen=True)
class Answers:
    """For one scene."""

    changed: NDArray[np.bool_]
    """(tiles,) all false for objects."""
    objects: Sequence[ObjectMask] = ()


class KnownScene:
    def __init__(
        self, scene: Scene, coverage: NDArray[np.float32], answers: Answers, *, classes: int
    ) -> None:
        self.scene = scene
        self.coverage = coverage
        self._answers = answers
        self._classes = classes
        self._tiles_of_objects = [
            [tile for tile in overlapping(scene.windows, *box) if within(mask, *scene.windows[tile]).any()]
            for mask, box in zip(answers.objects, boxes(answers.objects), strict=True)
        ]
        self.positive = answers.changed.copy()
        for tiles in self._tiles_of_objects:
            self.positive[tiles] = True

    def label(self, chosen: NDArray[np.bool_]) -> LabelledScene:
        """The (tiles,) chosen tiles, with the whole of each object that has a pixel in one."""
        objects = zip(self._answers.objects, self._tiles_of_objects, strict=True)
        return LabelledScene(
            self.scene,
            tiles=np.flatnonzero(chosen),
            asked=np.ones((int(chosen.sum()), self._classes), np.bool_),
            changed=self._answers.changed[chosen],
            objects=[mask for mask, tiles in objects if chosen[tiles].any()],
        )


class Ground:
    """Some scenes, with their tiles numbered through in order."""

    def __init__(self, known: Sequence[KnownScene]) -> None:
        self._known = known
        self.scenes = [each.scene for each in known]
        self.positive = np.concatenate([each.positive for each in known])
        self.coverage = np.concatenate([each.coverage for each in known])
        self.tiles = len(self.positive)
        self.windows = np.concatenate([scene.windows for scene in self.scenes])
        self._numbering = Numbering([len(scene.windows) for scene in self.scenes])
        self.cells = number_cells(self._numbering.scenes, self.windows)

    def places(self, rows: Rows) -> tuple[list[Scene], list[Rows]]:
        own = self._numbering.by_scene(rows)
        return [self.scenes[index] for index in own], list(own.values())

    def label(self, chosen: NDArray[np.bool_]) -> list[LabelledScene]:
        parts = np.split(chosen, self._numbering.starts[1:-1])
        return [each.label(part) for each, part in zip(self._known, parts, strict=True) if part.any()]
