import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.deployments import Embedded, Team
from tests.support.servers import postgres_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="session", params=["embedded", "team"])
def deployment(request, tmp_path_factory):
    """Shared by many tests, each of which makes a project of its own."""
    folder, quick = tmp_path_factory.mktemp(request.param), {"job_silence_seconds": 8}
    if request.param == "embedded":
        chosen = Embedded(folder, **quick)
    else:
        chosen = Team(folder, request.getfixturevalue("postgres"), **quick)
    with chosen:
        yield chosen


@pytest.fixture(scope="session")
def admin(deployment):
    return deployment.create_admin()


@pytest.fixture(scope="session")
def real_data():
    if "TILEWISE_TEST_DATA" not in os.environ:
        pytest.skip("TILEWISE_TEST_DATA does not name a folder of real imagery.")
    return Path(os.environ["TILEWISE_TEST_DATA"])
