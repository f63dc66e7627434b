from typing import Annotated

from fastapi import APIRouter, Path, Response
from sqlalchemy import select
from sqlalchemy.orm import joinedload

from tilewise.api.access import AsAdmin, AsAnalyst, PathId
from tilewise.api.paging import Paging
from tilewise.fields import MAX_ID, Page
from tilewise.imagery import ground, scenes, uploads
from tilewise.imagery.schemas import SceneChange, SceneIn, SceneOut
from tilewise.imagery.tables import Scene
from tilewise.projects.lifecycle import get_owned

router = APIRouter(prefix="/projects/{project_id}/scenes", tags=["scenes"])

Index = Annotated[int, Path(ge=0, le=MAX_ID)]


@router.post(
    "", status_code=202, responses={200: {"model": SceneOut, "description": "It was already there."}}
)
def add_scene(access: AsAdmin, request: SceneIn, response: Response) -> SceneOut:
    """Make a scene of one upload, or of two for change. A worker ingests it."""
    with access.reading() as (db, project):
        files = uploads.get_uploads(db, project_id=project.id, ids=request.uploads)
    scenes.check_headers(project=project, sources=uploads.as_sources(access.service.files, files))
    with access.changing() as (db, project):
        scene, is_new = scenes.add(db, project=project, request=request)
        response.status_code = 202 if is_new else 200
        return scenes.describe(scene)


@router.get("")
def list_scenes(access: AsAnalyst, paging: Paging) -> Page[SceneOut]:
    with access.reading() as (db, project):
        rows = select(Scene).filter_by(project_id=project.id).options(joinedload(Scene.job))
        return paging.page(db, rows, scenes.describe)


@router.get("/{scene_id}")
def get_scene(access: AsAnalyst, scene_id: PathId) -> SceneOut:
    with access.reading() as (db, project):
        return scenes.describe(get_owned(db, Scene, scene_id, project_id=project.id))


@router.patch("/{scene_id}")
def move_scene(access: AsAdmin, scene_id: PathId, request: SceneChange) -> SceneOut:
    """Hold a scene out for evaluation or return it to the pool, with its whole site; or archive it."""
    with access.changing() as (db, project):
        scene = get_owned(db, Scene, scene_id, project_id=project.id)
        ground.set_role(db, project=project, scene=scene, role=request.role)
        return scenes.describe(scene)


@router.get(
    "/{scene_id}/images/{date}/{level}/{column}/{row}.png",
    response_class=Response,
    responses={200: {"content": {"image/png": {}}}},
)
def get_image(
    access: AsAnalyst, scene_id: PathId, date: Index, level: Index, column: Index, row: Index
) -> Response:
    """One block of the scene's pyramid. Date 0 is the only one or before; 1 is after."""
    with access.service.database.reading() as db:
        scene = get_owned(db, Scene, scene_id, project_id=access.project_id)
    png = scenes.render(access.service.files, scene, date=date, level=level, column=column, row=row)
    return Response(
        png, media_type="image/png", headers={"Cache-Control": "private, max-age=31536000, immutable"}
    )
