"""Throwaway Postgres and Redis servers on private ports."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.support.waiting import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = shutil.which(name) or (debian and debian[-1])
    if not found:
        pytest.fail(f"{name} is not installed. scripts/test installs it, or says how.", pytrace=False)
    return str(found)


class Postgres:
    def __init__(self, port, password):
        self._server = f"postgresql://tilewise:{password}@127.0.0.1:{port}"

    def is_up(self):
        try:
            psycopg.connect(f"{self._server}/postgres").close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(f"{self._server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._server}/{name}"


@contextmanager
def postgres_server():
    # Postgres refuses root, and its own user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    port, password = free_port(), secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="tilewise-postgres-") as folder:
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(password)
        as_owner = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        cluster = [
            "-D",
            "data",
            "-U",
            "tilewise",
            "-A",
            "scram-sha-256",
            "--pwfile",
            "password",
            "-E",
            "UTF8",
        ]
        subprocess.run([program("initdb"), *cluster, "--no-locale", "--no-sync"], check=True, **as_owner)
        command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **as_owner) as process:
            try:
                server = Postgres(port, password)
                eventually(server.is_up)
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)


class Redis:
    def __init__(self, folder):
        self._port, self._folder = free_port(), folder
        self.url = f"redis://127.0.0.1:{self._port}"

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        eventually(self._is_up)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _is_up(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
