from collections.abc import Iterator
from functools import partial
from typing import Annotated

from anyio import from_thread
from fastapi import APIRouter, Query, Request

from tilewise.api.access import AsAdmin, PathId
from tilewise.fields import Name
from tilewise.imagery import estimates, uploads
from tilewise.imagery.schemas import EstimateIn, EstimateOut, InspectedUpload, UploadOut
from tilewise.raster.inspection import inspect_raster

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


@router.get("/uploads/{upload_id}")
def inspect_upload(access: AsAdmin, upload_id: PathId) -> InspectedUpload:
    """What its header says. Refused, with the cause, if it is no raster that ingest would take."""
    with access.reading() as (db, project):
        stored = uploads.get_uploads(db, project_id=project.id, ids=[upload_id])
    (source,) = uploads.as_sources(access.service.files, stored)
    size = source.path.stat().st_size
    return InspectedUpload(id=upload_id, name=source.name, bytes=size, raster=inspect_raster(source))


@router.post("/estimate")
def estimate_scenes(access: AsAdmin, request: EstimateIn) -> EstimateOut:
    """What these scenes would come to at a tile size and working resolution. Changes nothing."""
    with access.reading() as (db, project):
        stored = [uploads.get_uploads(db, project_id=project.id, ids=ids) for ids in request.scenes]
    return estimates.estimate(
        [uploads.as_sources(access.service.files, files) for files in stored],
        kind=project.kind,
        tile_size=request.tile_size or project.tile_size,
        resolution=request.resolution if "resolution" in request.model_fields_set else project.resolution,
    )


def _chunks(request: Request) -> Iterator[bytes]:
    return iter(partial(from_thread.run, partial(anext, request.stream(), None)), None)
