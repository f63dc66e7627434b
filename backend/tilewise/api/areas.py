from fastapi import APIRouter
from sqlalchemy import select

from tilewise.api.access import AsAdmin, AsAnalyst, PathId
from tilewise.api.paging import Paging
from tilewise.areas import editing
from tilewise.areas.schemas import AreaIn, AreaOut, AreasFromFile
from tilewise.areas.tables import Area
from tilewise.exchange.area_files import areas_in
from tilewise.fields import Page
from tilewise.imagery import uploads
from tilewise.projects.lifecycle import get_owned

router = APIRouter(prefix="/projects/{project_id}/areas", tags=["areas"])


@router.get("")
def list_areas(access: AsAnalyst, paging: Paging) -> Page[AreaOut]:
    with access.reading() as (db, project):
        return paging.page(db, select(Area).filter_by(project_id=project.id), AreaOut.model_validate)


@router.post("", status_code=201)
def add_area(access: AsAdmin, request: AreaIn) -> AreaOut:
    """Tiles outside the areas of interest, or inside exclusions, are not offered, scanned or predicted."""
    with access.changing() as (db, project):
        drawn = editing.drawn(db, project=project, request=request)
        (area,) = editing.add(db, project=project, areas=[drawn])
        access.audit(db, "add_area", area.name, new={"kind": area.kind})
        return AreaOut.model_validate(area)


@router.post("/imports", status_code=201)
def import_areas(access: AsAdmin, request: AreasFromFile) -> list[AreaOut]:
    """Add the polygons of uploaded files. Those of one name make one area."""
    with access.reading() as (db, project):
        sent = uploads.get_uploads(db, project_id=project.id, ids=request.uploads)
    sources = uploads.as_sources(access.service.files, sent)
    found = areas_in(sources, kind=request.kind, name_field=request.name_field, crs=request.crs)
    with access.changing() as (db, project):
        added = editing.add(db, project=project, areas=found)
        access.audit(
            db,
            "import_areas",
            sent[0].name,
            new={"kind": request.kind, "areas": [area.name for area in added]},
        )
        return [AreaOut.model_validate(area) for area in added]


@router.delete("/{area_id}", status_code=204)
def remove_area(access: AsAdmin, area_id: PathId) -> None:
    with access.changing() as (db, project):
        area = get_owned(db, Area, area_id, project_id=project.id)
        access.audit(db, "remove_area", area.name, old={"kind": area.kind})
        editing.remove(db, project=project, area=area)
