import pytest

from tests.learning.drawn import ignore, tank_farm, town
from tests.learning.quick import object_learner
from tilewise_worker.learning.learners import make_learner


@pytest.fixture(scope="session")
def trained_objects():
    learner, labels = object_learner(steps=70), tank_farm(0, width=256, height=192)
    return learner, labels, learner.train([labels], parent=None, seed=0, progress=ignore)


@pytest.fixture(scope="session")
def trained_change():
    learner, labels = make_learner("change", classes=1), town(0)
    return learner, labels, learner.train([labels], parent=None, seed=0, progress=ignore)
