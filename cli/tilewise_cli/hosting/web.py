"""Serving the API."""

import gc
import os
import socket
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from fastapi import FastAPI
from typer import echo

from tilewise.accounts import users
from tilewise.api.app import create_app
from tilewise.errors import ConflictError
from tilewise.service import Service
from tilewise_cli.hosting import startup

_OPTIONS: dict[str, Any] = {
    "log_config": None,
    "access_log": False,
    "server_header": False,
    "timeout_graceful_shutdown": 5,
    "timeout_keep_alive": 65,  # longer than clients and proxies keep theirs, so none is cut in mid-request
}


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ConflictError(
            f"Tilewise cannot listen on {host}, port {port}: {error.strerror}. Try --port."
        ) from error


def serve_on(service: Service, listener: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(_lasting_app(service), **_OPTIONS)).run([listener])


def serve_alone(service: Service, *, host: str, port: int, processes: int) -> None:
    with listen(host, port) as trial:
        port = trial.getsockname()[1]
    announce(service, host=host, port=port)
    with ExitStack() as stack:
        if processes > 1:
            shared = stack.enter_context(TemporaryDirectory(prefix="tilewise-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
        uvicorn.run(
            f"{__name__}:app_of_process", factory=True, host=host, port=port, workers=processes, **_OPTIONS
        )


def app_of_process() -> FastAPI:
    return _lasting_app(startup.connect())


def _lasting_app(service: Service) -> FastAPI:
    app = create_app(service)
    gc.freeze()  # or each full collection would stop every request to walk all that was imported
    return app


def announce(service: Service, *, host: str, port: int) -> None:
    reachable = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    url = str(service.settings.public_url or f"http://{reachable}:{port}").rstrip("/")
    with service.transaction() as db:
        secret = users.issue_setup_secret(db)
    # After the #, the secret reaches no log and no Referer header.
    link = (
        f"Open this one-time link to create the admin:\n\n    {url}/setup#{secret}"
        if secret
        else f"Open {url}"
    )
    echo(f"\nTilewise is ready. {link}\n")
