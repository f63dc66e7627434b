"""What to make of an error that a job did not expect."""

from typing import NamedTuple

from botocore.exceptions import ConnectionError as BucketUnreachableError
from botocore.exceptions import HTTPClientError
from sqlalchemy.exc import OperationalError

from tilewise.errors import is_out_of_space
from tilewise.jobs.tables import MOVES_THE_LOOP
from tilewise.jobs.terms import JobKind


class Diagnosis(NamedTuple):
    cause: str
    """Never the error's own text, which may hold paths, queries or addresses: analysts can read a job."""
    counts: bool
    """Whether it uses up one of the job's attempts."""


def diagnose(error: Exception, kind: JobKind) -> Diagnosis:
    # The loop outwaits an outage. Other jobs give up, since an ingest may itself be what fills the disk.
    counts = kind not in MOVES_THE_LOOP
    if is_out_of_space(error):
        return Diagnosis("The server's disk is full. Free some space.", counts)
    if isinstance(error, OperationalError):
        return Diagnosis("The database did not answer or is out of space.", counts)
    if isinstance(error, BucketUnreachableError | HTTPClientError):
        return Diagnosis("The file store did not answer.", counts)
    return Diagnosis(f"The worker failed unexpectedly ({type(error).__name__}). Its log has the cause.", True)
