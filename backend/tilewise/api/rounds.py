from fastapi import APIRouter
from sqlalchemy import select

from tilewise.api.access import AsAdmin, AsAnalyst, PathId
from tilewise.api.paging import Paging
from tilewise.fields import Page
from tilewise.projects.lifecycle import get_owned
from tilewise.rounds import lifecycle
from tilewise.rounds.schemas import RoundOut
from tilewise.rounds.tables import Round

router = APIRouter(prefix="/projects/{project_id}/rounds", tags=["rounds"])


@router.get("")
def list_rounds(access: AsAnalyst, paging: Paging, newest_first: bool = False) -> Page[RoundOut]:
    with access.reading() as (db, project):
        return paging.page(
            db,
            select(Round).filter_by(project_id=project.id),
            RoundOut.model_validate,
            newest_first=newest_first,
        )


@router.post("/{round_id}/close")
def close_round(access: AsAdmin, round_id: PathId) -> RoundOut:
    """Train on the labels so far, and open the next round. Closing a closed round does nothing."""
    with access.changing() as (db, project):
        closing = get_owned(db, Round, round_id, project_id=project.id)
        if closing.closed_at is None:
            access.audit(db, "close_round", f"round {closing.number}", new={"labelled": closing.labelled})
        lifecycle.close_round(project=project, round=closing)
    return RoundOut.model_validate(closing)
