import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.deployments import TILEWISE, Embedded, Team, clean_environment
from tests.support.servers import postgres_server, s3_server

QUICK = {"job_silence_seconds": 8}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as variables, pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        yield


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


@pytest.fixture
def tilewise(tmp_path):
    """Runs the command as a process, in a home of its own. Returns all that it printed."""

    def run(*arguments, status=0, typed="", **variables):
        home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path / "config")}
        done = subprocess.run(
            [TILEWISE, *map(str, arguments)],
            env=clean_environment() | home | variables,
            cwd=tmp_path,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode, "Traceback" in done.stdout) == (status, False), done.stdout
        return done.stdout

    return run
