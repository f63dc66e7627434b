"""Three rounds on real imagery, on Postgres, Redis and workers, through the public API alone."""

import pytest

from tests.support.deployments import Team
from tests.support.real_imagery import PATIENCE, Aircraft, Buildings, label_round, with_starting_model

pytestmark = [pytest.mark.long, pytest.mark.timeout(3600)]


@pytest.fixture
def admin(postgres, tmp_path):
    with Team(tmp_path, postgres) as team:
        yield team.admin


@pytest.mark.parametrize("dataset", [Aircraft, Buildings])
def test_three_rounds_train_three_models_and_raise_f1(dataset, real_data, admin):
    truth = dataset(real_data)
    project, names = with_starting_model(admin, truth)
    starting_model = project.get("/status")["model"]

    for number in (1, 2, 3):
        label_round(project, truth, names)
        status = project.settled(PATIENCE)
        assert (status["round"]["number"], status["round"]["ranked"]) == (number + 1, True)

    trainings = [(job["subject"], job["state"]) for job in project.jobs("train")[-3:]]
    assert trainings == [(f"round {number}", "succeeded") for number in (1, 2, 3)]
    assert [model["labels"] for model in project.every("/models")] == [
        truth.start + rounds * truth.batch for rounds in range(4)
    ]
    assert status["model"]["f1"] > starting_model["f1"]
