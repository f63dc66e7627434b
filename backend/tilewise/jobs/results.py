"""Files that jobs make for people to download. They can be made again, so they are not kept for long."""

from datetime import timedelta

from tilewise.errors import NotFoundError
from tilewise.files import FileStore
from tilewise.jobs.tables import Job

FOLDER = "results"
KEPT = timedelta(days=7)


def key_of(job_id: int, attempt: int) -> str:
    """Each attempt has its own, so that one which was superseded overwrites nothing."""
    return f"{FOLDER}/{job_id}-{attempt}"


def file_of(files: FileStore, job: Job) -> tuple[str, str]:
    """Its key, and the name to save it under."""
    if job.result is None or "file" not in job.result:
        raise NotFoundError(f"Job {job.id} has made no file.")
    key = key_of(job.id, job.attempt)
    if not files.exists(key):
        raise NotFoundError(f"The file of job {job.id} was kept for {KEPT.days} days. Ask for it again.")
    return key, job.result["file"]
