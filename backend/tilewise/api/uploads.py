from collections.abc import Iterator
from functools import partial
from typing import Annotated

from anyio import from_thread
from fastapi import APIRouter, Query, Request

from tilewise.api.access import AsAdmin
from tilewise.fields import Name
from tilewise.imagery import uploads
from tilewise.imagery.schemas import UploadOut

router = APIRouter(prefix="/projects/{project_id}/uploads", tags=["scenes"])

_RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


@router.post("", status_code=201, openapi_extra=_RAW_BODY)
def upload(access: AsAdmin, name: Annotated[Name, Query()], request: Request) -> UploadOut:
    """Send one file as the body. Name its id in a scene or an import within a day."""
    stored = uploads.store(access.service, project_id=access.project_id, name=name, chunks=_chunks(request))
    return UploadOut.model_validate(stored)


def _chunks(request: Request) -> Iterator[bytes]:
    return iter(partial(from_thread.run, partial(anext, request.stream(), None)), None)
