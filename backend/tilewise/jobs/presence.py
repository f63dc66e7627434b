"""Which workers are there. Nothing relies on it to be right: it informs operators, and sizes shards."""

import logging
import threading
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from tilewise.database import Database, now
from tilewise.jobs.tables import WorkerSeen
from tilewise.jobs.terms import Queue

REPORT_SECONDS = 5
GONE_AFTER = timedelta(seconds=4 * REPORT_SECONDS)

log = logging.getLogger(__name__)


def report(
    database: Database, *, name: str, queues: Sequence[Queue], device: str | None, stop: threading.Event
) -> None:
    """Until it is stopped."""
    while not stop.is_set():
        try:
            with database.writing() as db:
                db.execute(delete(WorkerSeen).where(WorkerSeen.seen_at < now() - GONE_AFTER))
                db.merge(WorkerSeen(name=name, queues=list(queues), device=device, seen_at=now()))
        except Exception as error:  # the worker may outlast a database's restart
            log.warning("The worker could not report itself: %s", error)
        stop.wait(REPORT_SECONDS)


def serving(db: Session, *, queue: Queue) -> list[WorkerSeen]:
    lately = select(WorkerSeen).where(WorkerSeen.seen_at >= now() - GONE_AFTER).order_by(WorkerSeen.name)
    return [worker for worker in db.scalars(lately) if queue in worker.queues]
