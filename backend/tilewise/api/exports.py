from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from tilewise.api.access import AsReviewer
from tilewise.exchange import geojson

router = APIRouter(prefix="/projects/{project_id}", tags=["exports"])


class GeoJsonResponse(StreamingResponse):
    media_type = "application/geo+json"


@router.get("/labels.geojson", response_class=GeoJsonResponse)
def export_geojson(access: AsReviewer, layer: geojson.Layer | None = None) -> GeoJsonResponse:
    """The labels as they stand. By default the layer is `objects` for objects and `tiles` for change."""
    return GeoJsonResponse(
        geojson.export(access.service.database, project_id=access.project_id, layer=layer),
        headers={"Content-Disposition": f'attachment; filename="project-{access.project_id}-labels.geojson"'},
    )
