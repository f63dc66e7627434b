import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.deployments import Embedded, Team
from tests.support.servers import postgres_server

QUICK = {"job_silence_seconds": 8}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    with Embedded(tmp_path_factory.mktemp("embedded"), **QUICK) as running:
        yield running


@pytest.fixture(scope="session")
def team(tmp_path_factory, postgres):
    with Team(tmp_path_factory.mktemp("team"), postgres, **QUICK) as running:
        yield running


@pytest.fixture(params=["embedded", "team"])
def deployment(request):
    """Shared by many tests, each of which makes a project of its own."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def admin(deployment):
    return deployment.admin


@pytest.fixture(scope="session")
def real_data():
    if "TILEWISE_TEST_DATA" not in os.environ:
        pytest.skip("TILEWISE_TEST_DATA does not name a folder of real imagery.")
    return Path(os.environ["TILEWISE_TEST_DATA"])
