import pytest

from tilewise.errors import InvalidInputError
from tilewise.projects.networks import check_network
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.learners import make_learner


@pytest.mark.parametrize("kind", ["objects", "change"])
def test_the_service_and_the_worker_know_the_same_networks(kind):
    with pytest.raises(InvalidInputError) as asked:
        check_network(kind, "largest")
    with pytest.raises(LearningError) as loaded:
        make_learner(kind, classes=1, network="largest")
    assert str(asked.value) == str(loaded.value)


def test_a_misspelt_network_is_refused_at_once(embedded):
    body = {"name": "Misspelt", "kind": "objects", "network": "defualt"}
    assert "'defualt'" in embedded.admin.refusal(422, "POST", "/projects", body)
    project = embedded.admin.new_project()
    assert "'defualt'" in project.refusal(422, "PATCH", "", {"network": "defualt"})
    assert project.get()["network"] == "default"
