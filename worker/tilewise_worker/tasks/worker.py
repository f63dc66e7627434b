"""The Celery worker. Woken by a message, it works through the jobs that wait in the database."""

import logging
import os
import platform
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pkgutil import resolve_name

from celery import signals
from sqlalchemy.exc import OperationalError

from tilewise.errors import TilewiseError
from tilewise.jobs import attempts, presence
from tilewise.jobs.attempts import Attempt, SupersededError
from tilewise.jobs.broker import WAKE_TASK
from tilewise.jobs.tables import CAN_WAIT, QUEUE_OF
from tilewise.jobs.terms import JobKind, Queue
from tilewise.labelling.prompts import OUTLINE_TASK, WARM_TASK
from tilewise.loop.sweeper import take_back
from tilewise.service import Service
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.tasks.failures import diagnose
from tilewise_worker.tasks.patience import DisplacedError, PatientRun, displace
from tilewise_worker.tasks.prompting import Prompter
from tilewise_worker.tasks.run import Run, StoppingError

REST = timedelta(seconds=5)
REPORTS_OF_FAILURE = 20

# By name, so that a worker for data alone never loads torch.
_WORK: dict[JobKind, str] = {
    "collect": "collecting:collect",
    "export": "exporting:export",
    "ingest": "ingesting:ingest",
    "import": "importing:import_labels",
    "suggest": "suggesting:suggest_labels",
    "train": "training:train",
    "rank": "ranking:rank_pool",
    "scan": "scanning_rest:scan_rest",
    "sample": "sampling:draw_sample",
    "adopt": "adopting:adopt",
    "preview": "previewing:preview",
    "predict": "predicting:predict",
    "report": "reporting:report",
    "compare": "comparing:compare",
}


class Worker:
    def __init__(self, service: Service, queues: Sequence[Queue]) -> None:
        self._service = service
        self._queues = queues
        self._stopping = threading.Event()
        self._work: dict[JobKind, Callable[[Run], None]] = {
            kind: resolve_name(f"{__package__}.{name}")
            for kind, name in _WORK.items()
            if QUEUE_OF[kind] in queues
        }

    def serve(self) -> None:
        """Until a signal stops it. The pool is solo: CUDA cannot cross a fork, and one job fills a device."""
        celery = self._service.broker.celery

        def wake(queue: Queue) -> None:
            self.drain(queue)

        celery.task(wake, name=WAKE_TASK, shared=False)
        prompter = Prompter(self._service)
        celery.task(prompter.outline, name=OUTLINE_TASK, shared=False, ignore_result=False)
        celery.task(prompter.warm, name=WARM_TASK, shared=False)
        signals.worker_shutting_down.connect(lambda **_: self._stopping.set(), weak=False)
        signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps Celery from replacing ours
        for queue in self._queues:
            self._service.broker.wake(queue)
        self._report_presence()
        alone = dict.fromkeys(["without_gossip", "without_mingle", "without_heartbeat"], True)
        celery.Worker(pool_cls="solo", concurrency=1, queues=list(self._queues), quiet=True, **alone).start()

    def _report_presence(self) -> None:
        own = {"name": f"{platform.node()}:{os.getpid()}", "queues": self._queues, "stop": self._stopping}
        own["device"] = None if list(self._queues) == ["data"] else self._service.settings.device
        threading.Thread(
            target=presence.report, args=[self._service.database], kwargs=own, daemon=True
        ).start()

    def drain(self, queue: Queue) -> None:
        while attempt := self._claim(queue):
            self.perform(attempt)

    def perform(self, attempt: Attempt) -> None:
        displacing = self._try(attempt)
        while displacing:  # all of them, or the scan would load its pool again after each
            self._try(displacing)
            displacing = self._claim(*self._queues, before=attempt.kind)

    def _try(self, attempt: Attempt) -> Attempt | None:
        """Returns the job that took its place, if one did."""
        run, started = Run(self._service, attempt, self._stopping), time.monotonic()
        if attempt.kind in CAN_WAIT:
            claim = partial(self._claim, *self._queues, before=attempt.kind)
            perform = displace if attempt.kind == "scan" else self.perform
            run = PatientRun(self._service, attempt, self._stopping, claim=claim, perform=perform)
        name = f"Job {attempt.job_id} ({attempt.kind}, project {attempt.project_id})"
        facts = {
            "job": attempt.job_id,
            "attempt": attempt.number,
            "kind": attempt.kind,
            "project": attempt.project_id,
        }
        log = logging.LoggerAdapter(logging.getLogger(__name__), facts)
        try:
            with run.beating(), self._service.files.holding():
                self._work[attempt.kind](run)
            log.info("%s took %.1f s.", name, time.monotonic() - started)
        except SupersededError:
            log.info("%s was cancelled or has gone to another attempt.", name)
        except DisplacedError as displaced:
            take_back(self._service, attempt, blame=False)
            return displaced.by
        except StoppingError:
            take_back(self._service, attempt, blame=False)
        except (TilewiseError, LearningError) as error:
            log.warning("%s failed: %s", name, error)
            _fail(run, str(error), may_pass=False)
        except Exception as error:
            log.exception("%s failed.", name)
            cause, counts = diagnose(error, attempt.kind)
            _fail(run, cause, may_pass=True, counts=counts)
        return None

    def _claim(self, *queues: Queue, before: JobKind | None = None) -> Attempt | None:
        if self._stopping.is_set():
            return None
        with self._service.database.writing() as db:
            return next(
                filter(None, (attempts.claim(db, queue=queue, before=before) for queue in queues)), None
            )


def _fail(run: Run, cause: str, *, may_pass: bool, counts: bool = True) -> None:
    """What failed the job may also keep this from being stored, so it is tried for a while."""
    for _report in range(REPORTS_OF_FAILURE):
        with suppress(OperationalError):
            with suppress(SupersededError), run.storing() as (db, _, job):
                attempts.fail(db, job, error=cause, may_pass=may_pass, counts=counts, rest=REST)
            return
        time.sleep(1)
