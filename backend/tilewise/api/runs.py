import time
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from tilewise.api.access import AsAdmin, ProjectAccess
from tilewise.database import now
from tilewise.fields import Moment
from tilewise.loop import runs, status
from tilewise.loop.schemas import RunOut

POLL_SECONDS = 0.25

router = APIRouter(prefix="/projects/{project_id}/runs", tags=["rounds"])

Wait = Annotated[
    int, Query(ge=0, le=86_400, description="Answer when it has finished, or after this many seconds.")
]


@router.post("")
def start_run(access: AsAdmin, wait: Wait = 0) -> RunOut:
    """Do what a schedule does: take new scenes, retrain, rescan, and open a round if budget is left."""
    since = now()
    with access.changing() as (db, project):
        runs.start(db, project=project, trigger="outside scheduler")
        access.audit(db, "start_run")
    return _awaited(access, since, wait)


@router.get("")
def get_run(access: AsAdmin, since: Moment, wait: Wait = 0) -> RunOut:
    """Go on waiting for a run, by the `since` that starting it gave."""
    return _awaited(access, since, wait)


def _awaited(access: ProjectAccess, since: datetime, seconds: int) -> RunOut:
    deadline = time.monotonic() + seconds
    while True:
        with access.reading() as (db, project):
            standing = status.status(db, project=project)
            if not standing.working or time.monotonic() >= deadline:
                return runs.describe(db, project=project, since=since, status=standing)
        time.sleep(POLL_SECONDS)
