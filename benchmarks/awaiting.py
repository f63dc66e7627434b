"""Waiting for a project's jobs without taking the cores from them. Times come from the jobs' own records."""

import time
from datetime import UTC, datetime
from typing import Any

from tests.support.api import ProjectApi

POLL_SECONDS = 0.5
PATIENCE_SECONDS = 1800


def next_job(project: ProjectApi, kind: str, *, since: datetime) -> dict[str, Any]:
    """The first job of this kind that was made since then, once it has succeeded."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        newest_first = project.get("/jobs", kind=kind, limit=10)["items"]
        made = [job for job in newest_first if moment(job, "created_at") >= since]
        if made and made[-1]["finished_at"]:
            assert made[-1]["state"] == "succeeded", made[-1]["error"]
            return made[-1]
    raise TimeoutError(f"No {kind} job finished.")


def seconds_until(project: ProjectApi, kind: str, *, since: datetime) -> float:
    return (moment(next_job(project, kind, since=since), "finished_at") - since).total_seconds()


def moment(job: dict[str, Any], name: str) -> datetime:
    return datetime.fromisoformat(job[name])


def now() -> datetime:
    return datetime.now(UTC)
