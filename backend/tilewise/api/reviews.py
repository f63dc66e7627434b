from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import select
from sqlalchemy.orm import joinedload

from tilewise.api.access import AsAdmin, AsReviewer, ProjectAccess
from tilewise.api.labels import TopUp
from tilewise.api.paging import Paging
from tilewise.browsing.tile_lists import of_tile_or_all
from tilewise.fields import Id, Moment, Page
from tilewise.labelling.schemas import LabelOut
from tilewise.loop import leasing, reviewing
from tilewise.loop.advance import advance
from tilewise.loop.schemas import LeaseIn, QueueOut, ReviewReceipt
from tilewise.review import quality, throughput, verdicts
from tilewise.review.schemas import QualityOut, ReviewIn, ReviewOut, ThroughputOut
from tilewise.review.tables import Review
from tilewise.service import Service

router = APIRouter(prefix="/projects/{project_id}", tags=["review"])


@router.post("/reviews/leases")
def lease_reviews(access: AsReviewer, request: LeaseIn) -> QueueOut:
    """The tiles that the caller holds for review, topped up. They are renewed like any lease."""
    lifetime, found = access.service.settings.lease_lifetime, _survey(access)
    with access.locked() as (db, project):
        return reviewing.top_up(
            db, project=project, user_id=access.user_id, found=found, lifetime=lifetime, **dict(request)
        )


@router.delete("/reviews/leases", status_code=204)
def release_reviews(access: AsReviewer) -> None:
    """Give back all that the caller holds for review."""
    with access.changing() as (db, project):
        leasing.release(db, project=project, user_id=access.user_id, reviewing=True)


@router.post("/reviews")
def submit_review(access: AsReviewer, request: ReviewIn, lease: TopUp = 0) -> ReviewReceipt:
    """Store a verdict on a tile's label. It is committed before the answer, and safe to send again."""
    user_id, lifetime = access.user_id, access.service.settings.lease_lifetime
    found = _survey(access) if lease else None
    with access.locked() as (db, project):
        review = verdicts.submit(db, project=project, user_id=user_id, request=request)
        leasing.extend(db, project=project, user_id=user_id, reviewing=True, lifetime=lifetime)
        queue = None
        if found:
            queue = reviewing.top_up(
                db, project=project, user_id=user_id, found=found, count=lease, lifetime=lifetime
            )
        else:
            advance(db, project)
        label = LabelOut.model_validate(review.correction) if review.correction else None
        return ReviewReceipt(review=ReviewOut.model_validate(review), label=label, queue=queue)


@router.get("/reviews")
def list_reviews(
    access: AsReviewer, paging: Paging, tile_id: Annotated[Id | None, Query()] = None
) -> Page[ReviewOut]:
    """Newest first."""
    rows = select(Review).options(joinedload(Review.user))
    rows = rows.where(of_tile_or_all(Review, project_id=access.project_id, tile_id=tile_id))
    with access.reading() as (db, _):
        return paging.page(db, rows, ReviewOut.model_validate, newest_first=True)


@router.get("/quality")
def get_quality(access: AsReviewer) -> QualityOut:
    """What waits for review, and how far second opinions agree, overall and for each analyst."""
    with access.reading() as (db, project):
        return quality.quality(db, project=project)


@router.get("/throughput")
def list_throughput(
    access: AsAdmin, since: Moment | None = None, until: Moment | None = None
) -> list[ThroughputOut]:
    """Each person's work from `since` up to `until`; by default, all of it."""
    with access.reading() as (db, project):
        return throughput.throughput(db, project_id=project.id, since=since, until=until)


@lru_cache(maxsize=1)
def _surveyor_of(_service: Service) -> reviewing.Surveyor:
    return reviewing.Surveyor()


def _survey(access: ProjectAccess) -> reviewing.Survey:
    with access.reading() as (db, project):
        return _surveyor_of(access.service).survey(db, project=project, user_id=access.user_id)
