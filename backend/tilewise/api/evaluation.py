from fastapi import APIRouter

from tilewise.api.access import AsAdmin
from tilewise.evaluation import holdout, samples
from tilewise.evaluation.schemas import HoldoutIn, HoldoutOut, SampleIn
from tilewise.jobs.schemas import JobOut

router = APIRouter(prefix="/projects/{project_id}/evaluation", tags=["evaluation"])


@router.post("/holdouts")
def hold_out(access: AsAdmin, request: HoldoutIn) -> HoldoutOut:
    """Hold out a share of the pool: whole sites, or buffered blocks where there are few."""
    with access.changing() as (db, project):
        held = holdout.hold_out(db, project=project, request=request)
        access.audit(db, "hold_out", new=dict(request) | dict(held))
        return held


@router.put("/sample", status_code=202)
def queue_sample(access: AsAdmin, request: SampleIn) -> JobOut:
    """Ask analysts to label held-out tiles, before those of the round. They spend no budget."""
    with access.changing() as (db, project):
        access.audit(db, "queue_sample", new=dict(request))
        return JobOut.model_validate(samples.request(db, project=project, request=request))
