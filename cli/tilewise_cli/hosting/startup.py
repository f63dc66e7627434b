"""What every server process does first."""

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
from tilewise_cli.hosting import logs


def connect(data: Path | None = None) -> Service:
    try:
        settings = Settings(data=data) if data else Settings()
    except ValidationError as error:
        raise InvalidInputError(
            f"A TILEWISE_* variable is wrong. {describe_faults(error.errors())}"
        ) from error
    logs.configure(settings.log_format)
    return Service(settings)


def connect_migrated() -> Service:
    service = connect()
    schema.migrate(service.database)
    return service


def connect_as_it_is(data: Path | None = None) -> Service:
    service = connect(data)
    schema.require_current(service.database)
    return service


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
