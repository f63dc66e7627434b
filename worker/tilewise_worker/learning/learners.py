"""The learner for each kind of project."""

from pathlib import Path
from typing import Literal

from tilewise_worker.learning.change.learner import ChangeLearner
from tilewise_worker.learning.devices import choose_device
from tilewise_worker.learning.interface import Learner
from tilewise_worker.learning.objects.learner import ObjectLearner


def make_learner(
    kind: Literal["objects", "change"],
    *,
    classes: int,
    weights_folder: Path | None = None,
    device: str | None = None,
) -> Learner:
    """Cheap: pretrained weights load when first needed.

    They come from `weights_folder/<model name>/model.safetensors` if a folder is given, and otherwise from
    the Hugging Face cache, which downloads them once.
    """
    if kind == "objects":
        return ObjectLearner(classes=classes, weights_folder=weights_folder, device=choose_device(device))
    return ChangeLearner(weights_folder=weights_folder, device=choose_device(device))
