"""A learner that costs nothing, and remembers what it was given."""

from dataclasses import dataclass

import numpy as np

from tilewise_worker.learning.interface import Checkpoint, Finding, ObjectMask, Scan


@dataclass
class Lesson:
    labelled: list
    parent: int | None

    @property
    def tiles(self):
        return {(labels.scene.seed, int(tile)) for labels in self.labelled for tile in labels.tiles}


class RecordingLearner:
    """Its models are numbered by their place in `lessons`."""

    def __init__(self):
        self.lessons = []
        self.scanned = []
        self.scanned_tiles = []
        self.cost = 1e-6
        self.examined = []
        self.examined_scenes = set()
        self.margin = 1

    def train(self, labelled, *, parent, seed, progress):
        self.lessons.append(Lesson(labelled, number_of(parent)))
        if not any(labels.objects or labels.changed.any() for labels in labelled):
            return None
        return Checkpoint(b"", {"number": len(self.lessons) - 1, "seed": seed})

    def scan(self, checkpoint, scenes, *, progress, rows):
        self.scanned.append(number_of(checkpoint))
        self.scanned_tiles.append(sum(map(len, rows)))
        return [self.scan_of(checkpoint, scene, own) for scene, own in zip(scenes, rows, strict=True)]

    def scan_costs(self, windows, *, seen):
        return np.full(len(windows), self.cost)

    def scan_of(self, checkpoint, scene, rows):
        rng = np.random.default_rng([scene.seed, checkpoint.description["seed"] if checkpoint else 0])
        scores = rng.random((4, len(scene.windows)), np.float32) * bool(checkpoint)
        return Scan(*scores[:, rows], rng.normal(size=(len(scene.windows), 128))[rows].astype(np.float16))

    def find(self, checkpoint, places, *, progress, above):
        self.examined.append(number_of(checkpoint))
        self.examined_scenes |= {scene.seed for scene, _ in places}
        return [self.findings_in(scene) for scene, _ in places]

    def findings_in(self, scene):
        """Every tile has changed, and the whole scene is one object."""
        imagery = scene.imagery
        if len(imagery.read(0, 0, 1, 1)) == 2:
            return [Finding(tile, self.margin, None) for tile in range(len(scene.windows))]
        return [Finding(0, self.margin, ObjectMask(0, 0, 0, np.ones((imagery.height, imagery.width), bool)))]


def number_of(checkpoint):
    return checkpoint.description["number"] if checkpoint else None
