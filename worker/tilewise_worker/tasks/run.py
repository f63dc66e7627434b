"""One attempt at a job, as the job's own code sees it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from tilewise.browsing.schemas import Prepared
from tilewise.jobs import attempts, results
from tilewise.jobs.attempts import Attempt, SupersededError
from tilewise.jobs.tables import Job
from tilewise.loop.advance import changing
from tilewise.projects.tables import Project
from tilewise.service import Service
from tilewise_worker.learning.interface import Progress

HEARTBEAT_SECONDS = 1

log = logging.getLogger(__name__)


class StoppingError(Exception):
    """The worker is shutting down, and the job should go to another."""


class Run:
    def __init__(self, service: Service, attempt: Attempt, stopping: threading.Event) -> None:
        self.service = service
        self.attempt = attempt
        self._stopping = stopping
        self._superseded = False
        self._file_key = results.fresh_key()
        self._stage, self._share = "", 0.0

    def stage(self, name: str) -> Progress:
        """Begin a stage. Reporting its progress is also how the work learns that it must stop."""
        self._stage = name
        self._report(0.0)
        return self._report

    @contextmanager
    def reading(self) -> Iterator[tuple[Session, Project]]:
        with self.service.database.reading() as db:
            yield db, db.get_one(Project, self.attempt.project_id)

    @contextmanager
    def storing(self) -> Iterator[tuple[Session, Project, Job]]:
        """The only way for a job to write. It raises unless this attempt still holds the job."""
        with changing(self.service, self.attempt.project_id) as (db, project):
            yield db, project, attempts.hold(db, attempt=self.attempt)

    def deliver(self, made: Prepared, *, summary: str) -> None:
        """End a job whose whole result is the file that its order names."""
        with self.service.files.writing(self.attempt.arguments["key"]) as partial:
            partial.write_text(made.model_dump_json(), encoding="utf-8")
        with self.storing() as (_, _, job):
            attempts.succeed(job, summary=summary)

    def making_file(self) -> AbstractContextManager[Path]:
        """Where to write what the job offers for download."""
        return self.service.files.writing(self._file_key)

    def offer_file(self, name: str, *, summary: str, **details: Any) -> None:
        """End a job that has made its file."""
        with self.storing() as (_, _, job):
            attempts.succeed(job, summary=summary, file=name, file_key=self._file_key, **details)

    @contextmanager
    def beating(self) -> Iterator[None]:
        done = threading.Event()
        heart = threading.Thread(target=self._beat_until, args=[done], name="heartbeat", daemon=True)
        heart.start()
        try:
            yield
        finally:
            done.set()
            heart.join()

    def _report(self, share: float) -> None:
        self._share = float(share)
        if self._superseded:
            raise SupersededError
        if self._stopping.is_set():
            raise StoppingError

    def _beat_until(self, done: threading.Event) -> None:
        while not done.wait(HEARTBEAT_SECONDS):
            try:
                with self.service.database.writing() as db:
                    held = attempts.heartbeat(
                        db, attempt=self.attempt, stage=self._stage, progress=self._share
                    )
                self._superseded = not held
            except Exception as error:  # the work may outlast a database's restart
                log.warning("Job %d missed a heartbeat: %s", self.attempt.job_id, error)
