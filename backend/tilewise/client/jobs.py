import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tilewise.client.connection import POLL_SECONDS, Resource
from tilewise.errors import JobFailedError
from tilewise.jobs.schemas import JobOut
from tilewise.jobs.terms import JobKind, JobState

_FEW = 100


class Jobs(Resource):
    def all(
        self, *, kind: JobKind | None = None, states: Sequence[JobState] | None = None
    ) -> Iterator[JobOut]:
        """Newest first."""
        return self._api.every(JobOut, "/jobs", kind=kind, state=states, limit=_FEW)

    def get(self, job_id: int) -> JobOut:
        return self._api.ask(JobOut, "GET", f"/jobs/{job_id}")

    def retry(self, job_id: int) -> JobOut:
        return self._api.ask(JobOut, "POST", f"/jobs/{job_id}/retry")

    def cancel(self, job_id: int) -> JobOut:
        return self._api.ask(JobOut, "POST", f"/jobs/{job_id}/cancel")

    def finished(self, job_id: int) -> JobOut:
        """Waits for a job to end, however it ends."""
        while (job := self.get(job_id)).finished_at is None:
            time.sleep(POLL_SECONDS)
        return job

    def result(self, job: JobOut) -> dict[str, Any]:
        """Waits for a job to succeed. Its result has at least a `summary`."""
        job = self.finished(job.id)
        if job.state != "succeeded" or job.result is None:
            raise JobFailedError(job.error or f"Job {job.id} was cancelled.")
        return job.result

    def download(self, job: JobOut, destination: Path) -> dict[str, Any]:
        """Waits for a job that makes a file, saves the file, and returns the job's result."""
        result = self.result(job)
        self._api.download(f"/jobs/{job.id}/file", destination)
        return result
