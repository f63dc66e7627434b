"""The `tilewise` command, run and timed as a process."""

import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

import psutil

from benchmarks.figures import Figure, growth
from benchmarks.measuring import Usage, watched
from tests.support.deployments import TILEWISE, Deployment


class ApiAlone(Deployment):
    def commands(self) -> dict[str, list[str]]:
        return {"api": [TILEWISE, "api", "--port", str(self.port)]}


class WithoutModels(ApiAlone):
    """No training or scan takes the cores from what is timed."""

    def commands(self) -> dict[str, list[str]]:
        return super().commands() | {"data": [TILEWISE, "worker", "--queue", "data"]}


def run(
    server: Deployment, *arguments: str | int | Path, beside: psutil.Process | None = None
) -> tuple[Usage, str]:
    """As the server's admin, with all that it printed. `beside` does the work, so its memory counts too."""
    environment = server.environment | {"TILEWISE_URL": server.url, "TILEWISE_TOKEN": server.admin.token}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = psutil.Popen([TILEWISE, *map(str, arguments)], env=environment, **streams)
    with watched(command, *filter(None, [beside])) as usage:
        printed, _ = command.communicate()
    assert command.returncode == 0, printed
    return usage, printed


def growths(usual: Mapping[str, Usage], large: Mapping[str, Usage]) -> Iterator[Figure]:
    for what, usage in large.items():
        yield growth(what, usual=usual[what].seconds, large=usage.seconds, peak=usage.peak)
