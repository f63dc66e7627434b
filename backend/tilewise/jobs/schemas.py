from datetime import datetime
from typing import Any

from pydantic import Field

from tilewise.fields import Output
from tilewise.jobs.terms import JobKind, JobState


class JobOut(Output):
    id: int
    kind: JobKind
    subject: str = Field(description="What it works on, such as a scene's name or what triggered a training.")
    state: JobState
    attempt: int
    stage: str
    progress: float = Field(description="Share of the stage that is done, from 0 to 1.")
    error: str | None
    result: dict[str, Any] | None = Field(description="Has at least a `summary` once the job has succeeded.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
