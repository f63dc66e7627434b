"""The team set-up's files. Its commands run in every test of the `team` deployment."""

import re
import shutil
import subprocess

import pytest
import yaml

from tests.support.deployments import COMPOSE_FILE, clean_environment

SERVICES = yaml.safe_load(COMPOSE_FILE.read_text())["services"]


def test_nothing_runs_as_root_or_unchecked_and_only_the_api_is_published_on_loopback():
    image_user = re.findall(r"^USER (\w+)", COMPOSE_FILE.with_name("Dockerfile").read_text(), re.MULTILINE)[
        -1
    ]
    for name, service in SERVICES.items():
        assert (service.get("user", image_user) if "build" in service else service["user"]) != "root"
        assert "test" in service["healthcheck"] or name == "migrate"
        assert ("ports" in service) == (name == "api")
    assert SERVICES["api"]["ports"][0].startswith("${TILEWISE_BIND:-127.0.0.1}:")


def test_the_workers_health_check_passes_and_fails_without_the_broker(team, tilewise):
    _, _, *check = SERVICES["worker"]["healthcheck"]["test"]
    assert tilewise(*check, **team.environment) == "ok\n"

    unreachable = team.environment | {"TILEWISE_BROKER_URL": f"redis+socket://{team.folder}/none.sock"}
    assert "broker does not answer" in tilewise(*check, status=1, **unreachable)


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed.")
def test_compose_accepts_the_file_but_not_without_a_password():
    def validate(**variables):
        command = ["docker-compose", "--file", COMPOSE_FILE, "--profile", "gpu", "config", "--quiet"]
        return subprocess.run(command, env=clean_environment() | variables, capture_output=True, text=True)

    assert (accepted := validate(POSTGRES_PASSWORD="chosen")).returncode == 0, accepted.stderr
    assert "Set POSTGRES_PASSWORD" in validate(POSTGRES_PASSWORD="").stderr
