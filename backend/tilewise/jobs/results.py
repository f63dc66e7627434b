"""Files that jobs make for people to download. They can be made again, so they are not kept for long."""

from datetime import timedelta

from tilewise.errors import NotFoundError
from tilewise.files import FileStore, new_key
from tilewise.jobs.tables import Job

FOLDER = "results"
KEPT = timedelta(days=7)


def fresh_key() -> str:
    """Not made of the job's id, which a restore can give out again while caches hold the earlier file."""
    return f"{FOLDER}/{new_key()}"


def file_of(files: FileStore, job: Job) -> tuple[str, str]:
    """Its key, and the name to save it under."""
    if job.result is None or "file_key" not in job.result:
        raise NotFoundError(f"Job {job.id} has made no file.")
    key = job.result["file_key"]
    if not files.exists(key):
        raise NotFoundError(
            f"The file of job {job.id} was kept for {KEPT.days} days, and is in no backup. Ask for it again."
        )
    return key, job.result["file"]
