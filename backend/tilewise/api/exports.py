from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from tilewise.api.access import AsReviewer
from tilewise.exports import formats
from tilewise.exports.schemas import ExportIn
from tilewise.exports.terms import Layer
from tilewise.jobs.schemas import JobOut
from tilewise.predictions import orders
from tilewise.predictions.schemas import PredictIn

router = APIRouter(prefix="/projects/{project_id}", tags=["exports"])


class GeoJsonResponse(StreamingResponse):
    media_type = "application/geo+json"


@router.get("/labels.geojson", response_class=GeoJsonResponse)
def export_geojson(access: AsReviewer, layer: Layer | None = None) -> GeoJsonResponse:
    """The labels as they stand. By default the layer is `objects` for objects and `tiles` for change."""
    features = formats.stream_geojson(access.service, project_id=access.project_id, layer=layer)
    access.audit_download("export_geojson", layer or "")
    return GeoJsonResponse(
        features,
        headers={"Content-Disposition": f'attachment; filename="project-{access.project_id}-labels.geojson"'},
    )


@router.post("/exports", status_code=202)
def export_labels(access: AsReviewer, request: ExportIn) -> JobOut:
    """Start a job that writes the labels in any format. Its file is then at `/jobs/{job_id}/file`."""
    with access.locked() as (db, project):
        job = formats.request(db, project=project, request=request)
        access.audit(db, "export_labels", job.title, new=request.model_dump(exclude_none=True))
        return JobOut.model_validate(job)


@router.post("/predictions", status_code=202)
def predict_scenes(access: AsReviewer, request: PredictIn) -> JobOut:
    """Start a job that runs a model over whole scenes. Its zip is then at `/jobs/{job_id}/file`."""
    with access.locked() as (db, project):
        job = orders.request(db, project=project, request=request)
        access.audit(db, "predict_scenes", job.title, new=request.model_dump(exclude_none=True))
        return JobOut.model_validate(job)
