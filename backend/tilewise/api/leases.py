from fastapi import APIRouter

from tilewise.api.access import AsAnalyst, PathId
from tilewise.loop import leasing
from tilewise.loop.schemas import LeaseIn, QueueOut, RenewalOut

router = APIRouter(prefix="/projects/{project_id}/leases", tags=["labelling"])


@router.post("")
def lease_tiles(access: AsAnalyst, request: LeaseIn) -> QueueOut:
    """The tiles that the caller holds, topped up from the queue. Asking again gives the same ones."""
    lifetime = access.service.settings.lease_lifetime
    with access.locked() as (db, project):
        holding = leasing.top_up(
            db,
            project=project,
            user_id=access.user_id,
            count=request.count,
            active=request.active,
            lifetime=lifetime,
        )
    return holding.describe(access.service.database)


@router.post("/{lease_id}/renew")
def renew_lease(access: AsAnalyst, lease_id: PathId) -> RenewalOut:
    """Call it on the analyst's input, so that an open tab alone holds nothing."""
    lifetime = access.service.settings.lease_lifetime
    with access.locked() as (db, project):
        return RenewalOut(
            held=leasing.renew(
                db, project=project, user_id=access.user_id, lease_id=lease_id, lifetime=lifetime
            )
        )


@router.delete("", status_code=204)
def release_leases(access: AsAnalyst) -> None:
    """Give back all that the caller holds."""
    with access.changing() as (db, project):
        leasing.release(db, project=project, user_id=access.user_id, reviewing=False)
