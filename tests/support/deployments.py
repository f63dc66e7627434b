"""The two ways to run Tilewise, as real processes."""

import os
import re
import subprocess
import sys
from contextlib import closing
from functools import cached_property
from pathlib import Path

import psutil
import yaml
from sqlalchemy import text

from tests.support.api import Api
from tests.support.servers import Redis, free_port, kill_tree
from tests.support.waiting import eventually
from tilewise.database import Database

TILEWISE = str(Path(sys.executable).with_name("tilewise"))
COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("TILEWISE_")}


class Deployment:
    def __init__(self, folder, **settings):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"data": folder / "data", **settings}
        self.processes = {}

    @property
    def environment(self):
        own = {f"TILEWISE_{name.upper()}": str(value) for name, value in self.settings.items()}
        return clean_environment() | own

    def environment_of(self, process):
        return self.environment

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        for name in self.commands():
            self.start_process(name)
        self.wait_until_up()

    def start_process(self, name):
        with (self.folder / "log").open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.processes[name] = psutil.Popen(
                self.commands()[name], env=self.environment_of(name), cwd=self.folder, **streams
            )

    def kill_process(self, name):
        """And starts it again, as an engine or a service manager would."""
        kill_tree(self.processes[name])
        self.start_process(name)

    def wait_until_up(self):
        def is_up():
            assert all(process.poll() is None for process in self.processes.values()), self.log
            return Api(self.url).is_healthy()

        eventually(is_up, explain=lambda: self.log)

    def stop(self):
        for process in self.processes.values():
            if process.poll() is None:
                process.terminate()
        _, alive = psutil.wait_procs(self.processes.values(), timeout=30)
        for process in alive:
            process.kill()
        self.processes = {}
        assert not alive, f"A process ignored the request to stop.\n{self.log}"

    def lose_network(self, project):
        """Leaves it with a network that no worker has, as uninstalling one would."""
        place = self.settings.get("database_url") or self.settings["data"] / "tilewise.db"
        with closing(Database(place)) as database, database.writing() as db:
            db.execute(text("UPDATE projects SET network = 'lost' WHERE id = :id"), {"id": project.id})

    def setup_link(self):
        return eventually(lambda: re.findall(r"http\S+/setup#\S+", self.log), explain=lambda: self.log)[-1]

    def create_admin(self):
        return Api(self.url, explain=lambda: self.log[-5000:]).set_up(self.setup_link().partition("#")[2])

    @cached_property
    def admin(self):
        return self.create_admin()

    @cached_property
    def people(self):
        """Users to give roles to. Shared, because hashing a password is slow on purpose."""
        return [self.admin.new_user() for _ in range(6)]


class Embedded(Deployment):
    def __init__(self, folder, *options, program=TILEWISE, **settings):
        super().__init__(folder, **settings)
        self._command = [program, "serve", "--port", str(self.port), *options]

    def commands(self):
        return {"serve": self._command}

    def worker(self, queue):
        children = self.processes["serve"].children
        return eventually(lambda: [child for child in children() if queue in child.cmdline()])[0]

    def workers(self, queue):
        return [self.worker(queue)]

    def kill_worker(self, queue):
        self.worker(queue).kill()


class Team(Deployment):
    """Runs the commands of docker-compose.yml, but on loopback."""

    def __init__(self, folder, postgres, **settings):
        self.redis = Redis(folder)
        super().__init__(folder, database_url=postgres.new_database(), broker_url=self.redis.url, **settings)

    def commands(self):
        return {
            name: self._command(name)
            for name in ("api", "scheduler", "data-worker", "worker", "interactive-worker")
        }

    def start(self):
        self.redis.start()
        subprocess.run(self._command("migrate"), env=self.environment, check=True)
        super().start()

    def stop(self):
        try:
            super().stop()
        finally:
            self.redis.stop()

    def workers(self, queue):
        return [self.processes[name] for name, command in self.commands().items() if queue in command]

    def kill_worker(self, queue):
        for name, command in self.commands().items():
            if queue in command:
                self.kill_process(name)

    def _command(self, service):
        here = {"tilewise": TILEWISE, "0.0.0.0": "127.0.0.1", "8000": str(self.port)}
        return [
            here.get(word, word)
            for word in yaml.safe_load(COMPOSE_FILE.read_text())["services"][service]["command"]
        ]


class DoubledTeam(Team):
    """Two schedulers and two model workers."""

    def commands(self):
        usual = super().commands()
        del usual["interactive-worker"]
        return usual | {
            "second-scheduler": usual["scheduler"],
            "second-worker": [*usual["worker"], "--device", "cpu"],
        }


class ManyHosts(Team):
    """Its processes share no folder: the files are in S3."""

    def __init__(self, folder, postgres, **settings):
        super().__init__(folder, postgres, files_url=f"s3://tilewise/{folder.name}", **settings)

    def environment_of(self, process):
        return self.environment | {"TILEWISE_DATA": str(self.folder / f"host-of-{process}")}
