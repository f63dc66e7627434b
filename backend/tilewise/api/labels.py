from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from tilewise.api.access import AsAdmin, AsAnalyst, AsReviewer
from tilewise.api.paging import Paging
from tilewise.browsing.tile_lists import of_tile_or_all
from tilewise.fields import Id, Page
from tilewise.jobs.schemas import JobOut
from tilewise.labelling import outlining, suggestions
from tilewise.labelling.schemas import LabelIn, LabelOut, OutliningIn, OutliningOut, SuggestionsIn
from tilewise.labelling.tables import Label
from tilewise.loop import leasing
from tilewise.loop.advance import advance
from tilewise.loop.schemas import MAX_LEASES, SubmissionOut
from tilewise.review import submissions
from tilewise.rounds.queue import put_first

router = APIRouter(prefix="/projects/{project_id}", tags=["labelling"])

TopUp = Annotated[int, Query(ge=0, le=MAX_LEASES, description="Also top the caller's leases up to this.")]


@router.post("/labels")
def submit_label(access: AsAnalyst, request: LabelIn, lease: TopUp = 0) -> SubmissionOut:
    """Store a label. It is committed before the answer, and safe to send again."""
    user_id, lifetime = access.user_id, access.service.settings.lease_lifetime
    with access.locked() as (db, project):
        label = submissions.submit(db, project=project, user_id=user_id, role=access.role, request=request)
        leasing.extend(db, project=project, user_id=user_id, reviewing=False, lifetime=lifetime)
        queue = None
        if lease:
            queue = leasing.top_up(db, project=project, user_id=user_id, count=lease, lifetime=lifetime)
        else:
            advance(db, project)
        stored = LabelOut.model_validate(label)
    return SubmissionOut(label=stored, queue=queue.describe(access.service.database) if queue else None)


@router.get("/labels")
def list_labels(
    access: AsReviewer, paging: Paging, tile_id: Annotated[Id | None, Query()] = None
) -> Page[LabelOut]:
    """Every revision, conflict and second opinion, oldest first."""
    wanted = of_tile_or_all(Label, project_id=access.project_id, tile_id=tile_id)
    rows = select(Label).where(wanted).options(selectinload(Label.edits))
    with access.reading() as (db, _):
        return paging.page(db, rows, LabelOut.model_validate)


@router.post("/suggestions", status_code=202)
def suggest_labels(access: AsAdmin, request: SuggestionsIn) -> JobOut:
    """For change: label the queue's next tiles by their grey difference. These labels are machine-made."""
    with access.changing() as (db, project):
        access.audit(db, "suggest_labels", new=dict(request))
        return JobOut.model_validate(suggestions.request(db, project=project, request=request))


@router.put("/outlining")
def queue_outlining(access: AsAdmin, request: OutliningIn) -> OutliningOut:
    """Put the unlabelled pool tiles that hold imported boxes or objects first in the queue."""
    with access.changing() as (db, project):
        access.audit(db, "queue_outlining", new=dict(request))
        return outlining.request(db, project=project, request=request)


@router.delete("/outlining", status_code=204)
def stop_outlining(access: AsAdmin) -> None:
    """Leave those tiles to the strategy again."""
    with access.changing() as (db, project):
        put_first(db, project_id=project.id, tiles=[])
        access.audit(db, "stop_outlining")
