"""`tilewise serve`: the API and the scheduler in this process, and a worker for each queue beside it."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from typing import get_args

from filelock import FileLock, Timeout

from tilewise import schema
from tilewise.errors import ConflictError
from tilewise.jobs.terms import Queue
from tilewise.loop.sweeper import Sweeper
from tilewise.operations.pruning import prune_regularly
from tilewise.service import Service
from tilewise_cli.hosting import demo, startup, web
from tilewise_cli.hosting.supervisor import supervise

log = logging.getLogger(__name__)


def serve(service: Service, *, host: str, port: int, with_demo: bool) -> None:
    with _only_server_of(service.settings.data), web.listen(host, port) as listener:
        schema.migrate(service.database)
        log.info("The data is in %s. Ctrl-C stops Tilewise.", service.settings.data)
        # Leaving `until_stopped` tells the threads to stop, and leaving the pool waits for them.
        with ThreadPoolExecutor() as threads, startup.until_stopped() as stop:
            threads.submit(Sweeper(service).run, stop)
            threads.submit(prune_regularly, service, stop)
            for queue in get_args(Queue):
                threads.submit(supervise, service, queue, stop)
            if with_demo:
                demo.create(service)
            address = {"host": host, "port": listener.getsockname()[1]}
            Thread(target=_announce, args=[service, with_demo, stop], kwargs=address, daemon=True).start()
            web.serve_on(service, listener)


def _announce(service: Service, with_demo: bool, stop: Event, *, host: str, port: int) -> None:
    if with_demo:
        demo.wait_for_first_tiles(service, stop)
    if not stop.is_set():
        web.announce(service, host=host, port=port)


@contextmanager
def _only_server_of(data: Path) -> Iterator[None]:
    try:
        lock = FileLock(data / "serve.lock").acquire(blocking=False)
    except Timeout as error:
        raise ConflictError(
            f"Another Tilewise is serving {data}. Stop it, or give another --data."
        ) from error
    with lock:
        yield
