"""The faults. Each does its harm, and then only what a supervisor would: start what has died."""

import time
from contextlib import suppress

import psutil
from sqlalchemy import select

from tests.support.deployments import Team
from tilewise.jobs.attempts import Attempt
from tilewise.jobs.tables import Job
from tilewise.loop.sweeper import take_back

OUTAGE_SECONDS = 3


class Injuries:
    def __init__(self, deployment, service, postgres):
        self._deployment, self._service, self._postgres = deployment, service, postgres
        self._is_team = isinstance(deployment, Team)

    def in_turn(self):
        servers = {"Redis killed and wiped": self._kill_redis, "Postgres killed": self._kill_postgres}
        return {
            "API killed": self._kill_api,
            "worker killed in mid-training": lambda: self._kill_worker_during("train"),
            "worker killed in mid-scan": lambda: self._kill_worker_during("rank", "scan"),
            **(servers if self._is_team else {"broker folder wiped": self._wipe_broker}),
            "job delivered twice": self._deliver_twice,
            "size limit hit": self._forbid_growth,
        }

    def _kill_api(self):
        """On one machine, the scheduler and SQLite's writer die with it."""
        self._deployment.kill_process("api" if self._is_team else "serve")

    def _kill_worker_during(self, *kinds):
        """Frozen first, to be sure that the job has not ended by the time of the kill."""
        while True:
            job, workers = self._await_running(*kinds), self._deployment.workers("model")
            for worker in workers:
                worker.suspend()
            if any((one.id, one.attempt) == (job.id, job.attempt) for one in self._running(*kinds)):
                self._deployment.kill_worker("model")
                return
            for worker in workers:
                worker.resume()

    def _kill_redis(self):
        self._await_running("train")
        self._deployment.redis.stop()  # it saves nothing
        time.sleep(OUTAGE_SECONDS)
        self._deployment.redis.start()

    def _kill_postgres(self):
        self._await_running("train")
        self._postgres.kill()
        time.sleep(OUTAGE_SECONDS)
        self._postgres.start()

    def _wipe_broker(self):
        until = time.monotonic() + OUTAGE_SECONDS
        while time.monotonic() < until:
            for message in (self._service.settings.data / "broker").glob("*.msg"):
                message.unlink(missing_ok=True)
            time.sleep(0.002)

    def _deliver_twice(self):
        """A running job goes to another attempt, as when its worker is wrongly taken for dead."""
        take_back(self._service, Attempt.latest(self._await_running("train")), blame=False)
        for _ in range(5):
            self._service.broker.wake("model")

    def _forbid_growth(self):
        """No process of the service can write a byte to any file."""
        self._await_running("train")
        processes = [
            member
            for process in self._deployment.processes.values()
            for member in [process, *process.children(True)]
        ]
        for size, seconds in ((0, OUTAGE_SECONDS), (psutil.RLIM_INFINITY, 0)):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))
            time.sleep(seconds)

    def _await_running(self, *kinds):
        deadline = time.monotonic() + 120
        while not (running := self._running(*kinds)):
            assert time.monotonic() < deadline, f"No {kinds[0]} job began."
            time.sleep(0.01)
        return running[0]

    def _running(self, *kinds):
        with self._service.database.reading() as db:
            return db.scalars(select(Job).where(Job.kind.in_(kinds), Job.state == "running")).all()
