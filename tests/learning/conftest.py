import pytest

from tests.learning.drawn import ignore, town
from tests.learning.quick import trained_on_discs
from tilewise_worker.learning.learners import make_learner


@pytest.fixture(scope="session")
def trained_objects():
    return trained_on_discs()


@pytest.fixture(scope="session")
def trained_change():
    learner, labels = make_learner("change", classes=1), town(0)
    return learner, labels, learner.train([labels], parent=None, seed=0, progress=ignore)
