"""Running a model over a whole scene, for a job or for `tilewise predict`."""

from collections.abc import Sequence

from tilewise.predictions.bundle import Task
from tilewise.predictions.ground import Subject
from tilewise.predictions.outcomes import Found
from tilewise.predictions.probabilities import Paint
from tilewise_worker.learning.interface import Predictor, Progress, Scene
from tilewise_worker.tasks.masks import outline_of


def task_for(
    subject: Subject,
    view: Scene,
    *,
    stem: str,
    predictor: Predictor,
    classes: Sequence[str],
    progress: Progress,
) -> Task:
    def run(paint: Paint) -> list[Found]:
        found = []
        for patch in predictor(view, subject.rows, progress):
            paint(patch.window, patch.probabilities)
            for finding, score in patch.found:
                mask = finding.mask
                outline = outline_of(mask) if mask else None
                found.append(Found(classes[mask.class_index if mask else 0], score, finding.tile, outline))
        return found

    return Task(stem, subject, run)
