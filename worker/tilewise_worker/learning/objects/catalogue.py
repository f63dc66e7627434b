"""The networks that an objects project can choose from."""

from functools import partial
from importlib.metadata import entry_points
from pathlib import Path

import torch

from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.interface import Learner
from tilewise_worker.learning.objects.crops import Cropping
from tilewise_worker.learning.objects.learner import ObjectLearner
from tilewise_worker.learning.objects.own import ENTRY_POINT_GROUP, build_own, load_own
from tilewise_worker.learning.objects.recipe import Recipe
from tilewise_worker.learning.objects.training import Training
from tilewise_worker.learning.objects.unet import Encoder, OutliningUNet, UNet

BUILT_IN = {
    "default": ("resnet18-outlining-unet-1", OutliningUNet, Training(), 0.75),
    # Goupilleau et al. train with Adam and weighted cross-entropy, and take connected components as objects.
    "goupilleau": (
        "resnet18-unet-2",
        UNet,
        Training(
            weight_decay=0,
            dice=0,
            positive_weight=5,
            cores=False,
            most_shrink=1,
            cropping=Cropping(size=96, near_mistake=0, paste=0),
        ),
        1.0,
    ),
}


def make_object_learner(
    network: str, *, classes: int, weights_folder: Path | None, device: torch.device
) -> Learner:
    recipe = find_recipe(network, weights_folder)
    return ObjectLearner(recipe, classes=classes, weights_folder=weights_folder, device=device)


def find_recipe(name: str, weights_folder: Path | None) -> Recipe:
    if name in BUILT_IN:
        architecture, unet, training, further_share = BUILT_IN[name]
        return Recipe(
            architecture,
            start=lambda classes: unet(Encoder().pretrain(weights_folder), classes),
            blank=lambda classes: unet(Encoder(), classes),
            training=training,
            further_share=further_share,
        )
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        known = ", ".join([*BUILT_IN, *sorted(installed.names - BUILT_IN.keys())])
        raise LearningError(f"There is no network called {name!r} for objects. Choose from {known}.")
    own = load_own(installed[name])
    build = partial(build_own, name, own)
    training = Training(learning_rate=own.learning_rate, most_shrink=1)
    return Recipe(f"own-{name}", start=build, blank=build, training=training, starts_trained=own.trained)
