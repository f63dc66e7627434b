"""Keeps one worker process alive. It needs neither fork nor POSIX signals."""

import logging
import os
import subprocess
import sys
import threading
import warnings

from tilewise.jobs.terms import Queue
from tilewise.loop.sweeper import take_back_queue
from tilewise.service import Service

WATCH_SECONDS = 0.2
RESTART_SECONDS = 2
NICENESS = 10

log = logging.getLogger(__name__)


def supervise(service: Service, queue: Queue, stop: threading.Event) -> None:
    """Stopping a worker in mid-job is safe: it has stored nothing that a later attempt could not use."""
    command = [sys.executable, "-P", "-m", "tilewise_cli.main", "worker", "--queue", queue, "--supervised"]
    environment = os.environ | {"TILEWISE_DATA": str(service.settings.data)}
    take_back_queue(service, queue, blame=False)
    while not stop.is_set():
        # Its own session keeps the terminal's Ctrl-C from it, so that stopping has one path.
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, start_new_session=True
        ) as child:
            while child.poll() is None and not stop.wait(WATCH_SECONDS):
                pass
            child.kill()
        if not stop.is_set():
            log.warning("The %s worker ended with status %d, and is starting again.", queue, child.returncode)
            try:
                take_back_queue(service, queue, blame=True)
            except Exception:  # the scheduler will find the job silent
                log.exception("Its job could not be taken back.")
            stop.wait(RESTART_SECONDS)


def follow_parent() -> None:
    """In the worker: end when the supervisor does, however that ends."""

    def exit_when_orphaned() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    # Celery would advise an option of its own command, which is not the one that was run.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    threading.Thread(target=exit_when_orphaned, daemon=True).start()


def yield_the_cpu() -> None:
    """To the API and the interactive worker, which analysts wait for."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)
