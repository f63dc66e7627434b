from collections.abc import Iterator
from functools import partial
from typing import Annotated

from anyio import from_thread
from fastapi import APIRouter, Query, Request
from sqlalchemy import select

from tilewise.api.access import AsAdmin
from tilewise.api.paging import Paging
from tilewise.database import now
from tilewise.fields import Name, Page
from tilewise.imagery import estimates, uploads
from tilewise.imagery.schemas import EstimateIn, EstimateOut, UploadOut, dates_of
from tilewise.imagery.tables import Upload

router = APIRouter(prefix="/projects/{project_id}", tags=["scenes"])

_RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


@router.post("/uploads", status_code=201, openapi_extra=_RAW_BODY)
def upload(access: AsAdmin, name: Annotated[Name, Query()], request: Request) -> UploadOut:
    """Send one file as the body. Name its id in a scene or an import within a day."""
    stored = uploads.store(access.service, project_id=access.project_id, name=name, chunks=_chunks(request))
    return UploadOut.model_validate(stored)


@router.get("/uploads")
def list_uploads(access: AsAdmin, paging: Paging) -> Page[UploadOut]:
    """Those that nothing has used yet, which an interrupted import need not send again."""
    with access.reading() as (db, project):
        rows = select(Upload).filter_by(project_id=project.id, job_id=None)
        return paging.page(
            db, rows.where(Upload.created_at > now() - uploads.OFFERED_AGAIN), UploadOut.model_validate
        )


@router.post("/estimate")
def estimate_scenes(access: AsAdmin, request: EstimateIn) -> EstimateOut:
    """What these scenes would come to at a tile size and working resolution. Changes nothing."""
    with access.reading() as (db, project):
        scenes = [
            uploads.deliveries(db, access.service.files, project_id=project.id, dates=dates_of(scene))
            for scene in request.scenes
        ]
    return estimates.estimate(
        scenes,
        kind=project.kind,
        tile_size=request.tile_size or project.tile_size,
        resolution=request.resolution if "resolution" in request.model_fields_set else project.resolution,
    )


def _chunks(request: Request) -> Iterator[bytes]:
    return iter(partial(from_thread.run, partial(anext, request.stream(), None)), None)
