"""What every server process does first."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import ValidationError

from tilewise import schema
from tilewise.errors import InvalidInputError, describe_faults
from tilewise.service import Service
from tilewise.settings import Settings


def connect(data: Path | None = None) -> Service:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    for package in ("tilewise", "tilewise_cli", "tilewise_worker"):
        logging.getLogger(package).setLevel(logging.INFO)
    with explained("A TILEWISE_* variable is wrong. "):
        settings = Settings(data=data) if data else Settings()
    return Service(settings)


def connect_migrated(data: Path | None = None) -> Service:
    service = connect(data)
    schema.require_current(service.database)
    return service


@contextmanager
def explained(lead: str = "") -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InvalidInputError(lead + describe_faults(error.errors())) from error


@contextmanager
def until_stopped() -> Iterator[threading.Event]:
    """Ctrl-C and a request to terminate both end the block quietly. The event is set once it has ended."""
    stop = threading.Event()
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield stop
    finally:
        stop.set()
