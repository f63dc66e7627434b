"""Servers of these tests' own, which they may ruin."""

import math
from contextlib import contextmanager
from functools import cached_property

import psutil
from sqlalchemy import select, update

from tests.support.deployments import TILEWISE, Deployment
from tilewise.database import Base
from tilewise.jobs.tables import Job
from tilewise.service import Service
from tilewise.settings import Settings
from tilewise_worker.tasks.worker import Worker


class Site(Deployment):
    """The API alone. Jobs wait for `work`, so nothing changes unless a request changes it."""

    def __init__(self, folder, **settings):
        self.inbox = folder / "inbox"
        self.inbox.mkdir()
        super().__init__(folder, import_folders=self.inbox, **settings)

    def commands(self):
        return {"api": [TILEWISE, "api", "--port", str(self.port)]}

    @cached_property
    def service(self):
        return Service(Settings(**self.settings | {"import_folders": [self.inbox]}))

    def work(self, queues=("data", "model")):
        for queue in queues:
            Worker(self.service, [queue]).drain(queue)

    def cancel_waiting_jobs(self):
        with self.service.database.writing() as db:
            db.execute(update(Job).filter_by(state="queued").values(state="cancelled"))

    def rows(self, project_id=None):
        """All that the database holds, or all of one project."""
        queries = [
            select(table).filter_by(project_id=project_id) if project_id else select(table)
            for table in Base.metadata.tables.values()
            if project_id is None or "project_id" in table.columns
        ]
        with self.service.database.reading() as db:
            return [set(map(repr, db.execute(query))) for query in queries]


class CappedSite(Site):
    """With a data worker. The system ends either process if it passes its share."""

    def commands(self):
        return super().commands() | {"worker": [TILEWISE, "worker", "--queue", "data"]}

    def environment_of(self, process):
        # Or each new thread reserves 64 MiB, and a backtrace with no memory left deadlocks.
        return self.environment | {"MALLOC_ARENA_MAX": "2", "RUST_BACKTRACE": "0"}

    @contextmanager
    def capped(self, *, more_bytes, more_cpu_seconds):
        for process in self.processes.values():
            limits = {
                psutil.RLIMIT_AS: process.memory_info().vms + more_bytes,
                psutil.RLIMIT_CPU: math.ceil(sum(process.cpu_times()[:2]) + more_cpu_seconds),
                psutil.RLIMIT_CORE: 0,
            }
            for kind, most in limits.items():
                process.rlimit(kind, (most, process.rlimit(kind)[1]))
        try:
            yield
        finally:
            ended = [name for name, process in self.processes.items() if process.poll() is not None]
            for name in ended:
                self.start_process(name)
            for process in self.processes.values():
                for kind in (psutil.RLIMIT_AS, psutil.RLIMIT_CPU):
                    process.rlimit(kind, (process.rlimit(kind)[1],) * 2)
            self.wait_until_up()
        assert not ended
