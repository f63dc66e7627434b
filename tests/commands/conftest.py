import subprocess

import pytest

from tests.support.deployments import TILEWISE, clean_environment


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
