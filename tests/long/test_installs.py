"""What is committed installs, and runs the demo far from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.deployments import Embedded

pytestmark = [pytest.mark.long, pytest.mark.timeout(3600)]

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """Of one new environment. It serves both tests, since PyTorch takes minutes to install."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    yield folder / "bin"
    shutil.rmtree(folder)


def install_and_run_demo(scripts, requirement, folder, **variables):
    pip = [scripts / "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "uninstall", "--yes", "tilewise"], check=True)
    subprocess.run([*pip, "install", requirement], check=True, env=os.environ | variables)
    with Embedded(folder, "--demo", program=scripts / "tilewise") as server:
        projects = [server.admin.project(project["id"]) for project in server.admin.get("/projects")]
        page = httpx.get(server.url, headers={"Accept": "text/html"})
        return [len(project.lease()) for project in projects], "/assets/" in page.text


def test_a_wheel_runs_the_demo(scripts, tmp_path):
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, tmp_path / "clone"], check=True)
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, tmp_path / "clone"], check=True)

    assert install_and_run_demo(scripts, next(tmp_path.glob("*.whl")), tmp_path) == ([1, 1], True)


def test_an_install_from_git_with_no_node_on_path_runs_the_demo(scripts, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("git", "sh", "env"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))

    outcome = install_and_run_demo(scripts, f"git+{CHECKOUT.as_uri()}", tmp_path, PATH=str(tmp_path / "bin"))
    assert outcome == ([1, 1], True)
