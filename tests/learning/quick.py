"""An object learner that trains briefly on small batches."""

from dataclasses import replace
from functools import cache

from tests.learning.drawn import ignore, tank_farm
from tilewise_worker.learning.devices import choose_device
from tilewise_worker.learning.objects.catalogue import find_recipe
from tilewise_worker.learning.objects.learner import ObjectLearner


def object_learner(*, steps, classes=1, device=None, network="default"):
    recipe = find_recipe(network, None)
    cropping = replace(recipe.training.cropping, size=64)
    training = replace(
        recipe.training, least_crops=4 * steps, most_crops=4 * steps, batch=4, cropping=cropping
    )
    return ObjectLearner(
        replace(recipe, training=training), classes=classes, weights_folder=None, device=choose_device(device)
    )


@cache
def trained_on_discs():
    learner, labels = object_learner(steps=70), tank_farm(0, width=256, height=192)
    return learner, labels, learner.train([labels], parent=None, seed=0, progress=ignore)
