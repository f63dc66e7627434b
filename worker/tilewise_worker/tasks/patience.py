"""A long job that lets others go first, so that no analyst's next round waits for it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from tilewise.jobs.attempts import Attempt
from tilewise.service import Service
from tilewise_worker.learning.interface import Progress
from tilewise_worker.tasks.run import Run

LOOK_SECONDS = 0.25


class PatientRun(Run):
    """Whenever it reports progress, it may stop to do the jobs that wait, and then go on where it was."""

    def __init__(
        self,
        service: Service,
        attempt: Attempt,
        stopping: threading.Event,
        *,
        claim: Callable[[], Attempt | None],
        perform: Callable[[Attempt], None],
    ) -> None:
        super().__init__(service, attempt, stopping)
        self._claim, self._perform = claim, perform
        self._next_look = 0.0

    def stage(self, name: str) -> Progress:
        begin = super().stage
        report = begin(name)

        def give_way(share: float) -> None:
            report(share)
            if time.monotonic() < self._next_look:
                return
            while other := self._claim():
                begin("giving way")(share)
                # In a thread of its own, where nothing that torch or GDAL keep for this one applies.
                with ThreadPoolExecutor(1) as apart:
                    apart.submit(self._perform, other).result()
                begin(name)(share)
            self._next_look = time.monotonic() + LOOK_SECONDS

        return give_way


class DisplacedError(Exception):
    def __init__(self, by: Attempt) -> None:
        self.by = by


def displace(by: Attempt) -> None:
    """For a job that resumes by itself. Ending it leaves the other all the memory, and torch's threads."""
    raise DisplacedError(by)
