"""The learner for each kind of project."""

from pathlib import Path
from typing import Literal

from tilewise_worker.learning.change.catalogue import make_change_learner
from tilewise_worker.learning.devices import choose_device
from tilewise_worker.learning.interface import Learner
from tilewise_worker.learning.objects.catalogue import make_object_learner


def make_learner(
    kind: Literal["objects", "change"],
    *,
    classes: int,
    network: str = "default",
    weights_folder: Path | None = None,
    device: str | None = None,
) -> Learner:
    """Cheap: pretrained weights load when first needed.

    They come from `weights_folder/<model name>/model.safetensors` if a folder is given, and otherwise from
    the Hugging Face cache, which downloads them once.
    """
    chosen = choose_device(device)
    if kind == "objects":
        return make_object_learner(network, classes=classes, weights_folder=weights_folder, device=chosen)
    return make_change_learner(network, weights_folder=weights_folder, device=chosen)
