import pytest

from tests.exports.in_process import InProcess
from tests.review.team import Team


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def here(request, tmp_path_factory):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    running = InProcess(tmp_path_factory.mktemp("review"), database_url=url)
    with running.client:
        yield running


@pytest.fixture(scope="session")
def four_people(here):
    return [here.admin.new_user(name) for name in ("a", "b", "r", "s")]


@pytest.fixture
def new_team(here, four_people, tmp_path):
    return lambda kind="change", **settings: Team(here.admin, four_people, tmp_path, kind, **settings)
