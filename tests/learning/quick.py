"""An object learner that trains briefly on small crops."""

from tilewise_worker.learning.devices import choose_device
from tilewise_worker.learning.objects.crops import Cropping
from tilewise_worker.learning.objects.learner import ObjectLearner
from tilewise_worker.learning.objects.training import Training


def object_learner(*, steps, classes=1, device=None):
    training = Training(least_steps=steps, most_steps=steps, batch=4, cropping=Cropping(size=64))
    return ObjectLearner(
        classes=classes, weights_folder=None, device=choose_device(device), training=training
    )
