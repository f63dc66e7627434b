"""The scheduler's work: fires schedules, and mends whatever a crash or a lost message left undone."""

import logging
import threading
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from typing import get_args

from sqlalchemy import exists, select

from tilewise.accounts import tokens
from tilewise.database import now
from tilewise.imagery import uploads
from tilewise.imagery.tables import ImportFolder
from tilewise.jobs import attempts
from tilewise.jobs.attempts import Attempt, SupersededError
from tilewise.jobs.queueing import requeue, run_again
from tilewise.jobs.tables import Job
from tilewise.jobs.terms import Queue
from tilewise.labelling import tally
from tilewise.loop.advance import changing
from tilewise.projects.tables import Project
from tilewise.service import Service

TICK_SECONDS = 1
TICKS_PER_SWEEP = 5

log = logging.getLogger(__name__)


class Sweeper:
    """Any number may run at once."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._ticks = 0
        # Counted in this sweeper's own ticks, so the time that a laptop sleeps is nobody's silence.
        self._ticks_at_heartbeat: Counter[tuple[int, int, int]] = Counter()

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self.tick()
            except Exception:
                log.exception("The sweep failed, and will be tried again.")
            stop.wait(TICK_SECONDS)

    def tick(self) -> None:
        full_sweep = self._ticks % TICKS_PER_SWEEP == 0
        self._ticks += 1
        self._take_back_silent_jobs()
        self._advance_projects(only_due=not full_sweep)
        if full_sweep:
            self._wake_for_unclaimed_jobs()
            self._look_at_watched_folders()
            self._tidy()  # last, so that an absent file store holds nothing up

    def _take_back_silent_jobs(self) -> None:
        with self._service.database.reading() as db:
            running = db.scalars(select(Job).filter_by(state="running")).all()
        by_heartbeat = {(job.id, job.attempt, job.heartbeats): job for job in running}
        self._ticks_at_heartbeat = Counter(
            {beat: self._ticks_at_heartbeat[beat] + 1 for beat in by_heartbeat}
        )
        for beat, ticks in self._ticks_at_heartbeat.items():
            if ticks * TICK_SECONDS > self._service.settings.job_silence_seconds:
                take_back(self._service, Attempt.latest(by_heartbeat[beat]), blame=True)

    def _wake_for_unclaimed_jobs(self) -> None:
        with self._service.database.reading() as db:
            waiting = [q for q in get_args(Queue) if db.scalar(select(exists().where(attempts.claimable(q))))]
        for queue in waiting:
            self._service.broker.wake(queue)

    def _tidy(self) -> None:
        with self._service.transaction() as db:
            tokens.forget_expired(db)
            keys = uploads.forget_spent(db)
        for key in keys:
            self._service.files.delete(key)

    def _look_at_watched_folders(self) -> None:
        since = now() - timedelta(seconds=self._service.settings.watch_seconds)
        due = select(Job).join(ImportFolder).where(ImportFolder.watch, Job.finished_at <= since)
        with self._service.transaction() as db:
            for job in db.scalars(due.with_for_update(of=Job, skip_locked=True)).all():
                run_again(db, job)

    def _advance_projects(self, *, only_due: bool) -> None:
        projects = select(Project.id).where(Project.next_run_at <= now()) if only_due else select(Project.id)
        with self._service.database.reading() as db:
            project_ids = db.scalars(projects).all()
        for project_id in project_ids:
            try:
                with changing(self._service, project_id) as (db, project):
                    tally.keep(db, project=project)
            except Exception:  # one project's trouble must not hold up the others
                log.exception("Project %d could not advance.", project_id)


def take_back(service: Service, attempt: Attempt, *, blame: bool) -> None:
    """Give a job to the next attempt. Without blame, as after a shutdown, it does not count as a failure."""
    with suppress(SupersededError), changing(service, attempt.project_id) as (db, _):
        job = attempts.hold(db, attempt=attempt)
        if blame:
            cause = "Its worker stopped answering. It may have been killed or run out of memory."
            attempts.fail(db, job, error=cause, may_pass=True)
        else:
            requeue(db, job)


def take_back_queue(service: Service, queue: Queue, *, blame: bool) -> None:
    """For a supervisor that knows the queue's only worker to be gone, and need not wait for silence."""
    with service.database.reading() as db:
        running = db.scalars(select(Job).where(Job.state == "running", attempts.in_queue(queue))).all()
    for job in running:
        take_back(service, Attempt.latest(job), blame=blame)
