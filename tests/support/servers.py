"""Throwaway Postgres, Redis and S3 servers on private ports."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import httpx
import psutil
import psycopg
import pytest

from tests.support.waiting import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin") or (debian and debian[-1])
    if not found:
        pytest.fail(f"{name} is not installed. scripts/test installs it, or says how.", pytrace=False)
    return str(found)


class Postgres:
    def __init__(self, folder):
        # Postgres refuses root, and its own user cannot enter pytest's folders.
        user = "postgres" if os.geteuid() == 0 else None
        self._port, password = free_port(), secrets.token_hex(16)
        self._server = f"postgresql://tilewise:{password}@127.0.0.1:{self._port}"
        self._as_owner = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(password)
        cluster = "-D data -U tilewise -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        subprocess.run(
            [program("initdb"), *cluster.split(), "--no-instructions"], check=True, **self._as_owner
        )

    def start(self):
        command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self._port), "-k", ""]
        self._process = psutil.Popen(command, stderr=subprocess.DEVNULL, **self._as_owner)
        eventually(self._is_up)

    def stop(self):
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def kill(self):
        kill_tree(self._process)

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(f"{self._server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._server}/{name}"

    def _is_up(self):
        try:
            psycopg.connect(f"{self._server}/postgres").close()
        except psycopg.OperationalError:
            return False
        return True


def kill_tree(process):
    process.suspend()  # so that it starts no more
    for member in [*process.children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory(prefix="tilewise-postgres-") as folder:
        server = Postgres(folder)
        try:
            server.start()
            yield server
        finally:
            server.stop()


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


@contextmanager
def s3_server(folder):
    """SeaweedFS with one bucket, `tilewise`. Yields the AWS_* variables that lead to it."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed: `weed` is not on PATH.")
    key, secret = secrets.token_hex(8), secrets.token_hex(16)
    identity = {
        "name": "tests",
        "credentials": [{"accessKey": key, "secretKey": secret}],
        "actions": ["Admin"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    options = ports | {
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "dir": folder,
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
        "master.telemetry": "false",
        "master.raftHashicorp": "true",  # elects itself at once
        "master.electionTimeout": "500ms",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 100,
    }
    command = ["weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    url = f"http://127.0.0.1:{ports['s3.port']}"

    def is_up():
        assert process.poll() is None, (folder / "log").read_text()
        try:
            return httpx.get(f"{url}/status").is_success
        except httpx.TransportError:
            return False

    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            eventually(is_up, explain=(folder / "log").read_text)
            signing = {"aws_access_key_id": key, "aws_secret_access_key": secret}
            boto3.client("s3", "us-east-1", endpoint_url=url, **signing).create_bucket(Bucket="tilewise")
            yield {name.upper(): value for name, value in signing.items()} | {
                "AWS_ENDPOINT_URL": url,
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
            }
        finally:
            process.kill()
