import pytest

from tests.exports.in_process import InProcess
from tests.review.team import Team


@pytest.fixture(scope="session")
def here(tmp_path_factory):
    running = InProcess(tmp_path_factory.mktemp("review"))
    with running.client:
        yield running


@pytest.fixture(scope="session")
def four_people(here):
    return [here.admin.new_user(name) for name in ("a", "b", "r", "s")]


@pytest.fixture
def new_team(here, four_people, tmp_path):
    return lambda kind="change", **settings: Team(here.admin, four_people, tmp_path, kind, **settings)
