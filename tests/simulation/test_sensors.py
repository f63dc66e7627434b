"""Scenes of different sensors, from their files to a model."""

import numpy as np
import pytest

from tests.learning.drawn import ignore, labels_of, scene_of, tank_farm
from tests.learning.quick import object_learner
from tests.raster.samples import ingest, write
from tilewise_worker.learning.metrics import score

RED, GREEN, BLUE, OTHER = range(4)
LAYOUTS = {
    1: [RED],
    3: [RED, GREEN, BLUE],
    4: [BLUE, GREEN, RED, OTHER],
    8: [OTHER, BLUE, GREEN, OTHER, RED, OTHER, OTHER, OTHER],
}


def sensed(folder, bands, seed):
    """Discs of two classes in 11 bits. One band cannot tell their colours apart, so it has the first."""
    classes = min(bands, 2)
    drawn = tank_farm(seed, height=192, classes=classes)
    (rgb,) = drawn.scene.imagery.pixels
    noise = np.random.default_rng(seed).integers(0, 256, rgb[:1].shape)
    values = (100 + 7 * np.concatenate([rgb, noise])[LAYOUTS[bands]]).astype(np.uint16)
    labels = labels_of(scene_of(ingest(write(folder, values)).rgb(), 64), drawn.objects, classes=2)
    labels.asked[:, classes:] = False
    return labels


@pytest.fixture(scope="module")
def mixed_model(tmp_path_factory):
    learner, folder = object_learner(steps=100, classes=2), tmp_path_factory.mktemp("sensors")
    labelled = [sensed(folder, bands, seed=bands) for bands in LAYOUTS]
    return learner, learner.train(labelled, parent=None, seed=0, progress=ignore)


@pytest.mark.parametrize("bands", LAYOUTS)
def test_one_model_finds_its_classes_whatever_the_bands(mixed_model, bands, tmp_path):
    learner, checkpoint = mixed_model
    assert score(learner.evaluate(checkpoint, [sensed(tmp_path, bands, seed=99)], progress=ignore)).f1 >= 0.9
