from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy import select
from sqlalchemy.orm import joinedload

from tilewise.api.access import AsAdmin, AsAnalyst, PathId
from tilewise.api.paging import Paging
from tilewise.audit import log
from tilewise.fields import Name, Page
from tilewise.imagery import scenes, uploads
from tilewise.imagery.schemas import SceneChange, SceneIn, SceneOut, dates_of
from tilewise.imagery.tables import Scene
from tilewise.imagery.terms import SceneRole, SceneState
from tilewise.projects.lifecycle import get_owned

router = APIRouter(prefix="/projects/{project_id}/scenes", tags=["scenes"])


@router.post(
    "", status_code=202, responses={200: {"model": SceneOut, "description": "It was already there."}}
)
def add_scene(access: AsAdmin, request: SceneIn, response: Response) -> SceneOut:
    """Make a scene of one date, or of two for change. A worker ingests it."""
    with access.reading() as (db, project):
        dates = dates_of(request.uploads)
        sources = uploads.deliveries(db, access.service.files, project_id=project.id, dates=dates)
    scenes.check_headers(project=project, sources=sources)
    with access.changing() as (db, project):
        scene, is_new = scenes.add(db, project=project, request=request)
        if is_new:
            access.audit(db, "add_scene", scene.name, new=log.values(scene, "role", "site"))
        response.status_code = 202 if is_new else 200
        return scenes.describe(scene)


@router.get("")
def list_scenes(
    access: AsAnalyst,
    paging: Paging,
    name: Annotated[Name | None, Query(description="A part of it, in any letter case.")] = None,
    role: SceneRole | None = None,
    state: SceneState | None = None,
) -> Page[SceneOut]:
    rows = select(Scene).filter_by(project_id=access.project_id).options(joinedload(Scene.job))
    rows = rows.where(Scene.name.icontains(name, autoescape=True)) if name else rows
    rows = rows.filter_by(role=role) if role else rows
    rows = rows.where(scenes.IN_STATE[state]) if state else rows
    with access.reading() as (db, _):
        return paging.page(db, rows, scenes.describe)


@router.get("/{scene_id}")
def get_scene(access: AsAnalyst, scene_id: PathId) -> SceneOut:
    with access.reading() as (db, project):
        return scenes.describe(get_owned(db, Scene, scene_id, project_id=project.id))


@router.patch("/{scene_id}")
def move_scene(access: AsAdmin, scene_id: PathId, request: SceneChange) -> SceneOut:
    """Hold a scene out or return it to the pool, with its whole site; archive it; or name its site."""
    with access.changing() as (db, project):
        scene = get_owned(db, Scene, scene_id, project_id=project.id)
        old = log.values(scene, "role", "site")
        scenes.change(db, project=project, scene=scene, request=request)
        access.audit(db, "move_scene", scene.name, old=old, new=log.values(scene, *old))
        return scenes.describe(scene)
