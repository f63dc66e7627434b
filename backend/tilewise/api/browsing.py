from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends

from tilewise.api.access import AsAnalyst, AsReviewer, PathId
from tilewise.api.paging import Paging
from tilewise.browsing import gallery, maps, prepared
from tilewise.browsing.schemas import GalleryFilter, GalleryItem, PredictionsOut, ReportOut, SceneMap
from tilewise.fields import Page
from tilewise.imagery.tables import Scene
from tilewise.models.tables import Model
from tilewise.projects.lifecycle import get_owned

router = APIRouter(prefix="/projects/{project_id}", tags=["browsing"])


@router.get("/gallery")
def list_gallery(
    access: AsReviewer, paging: Paging, wanted: Annotated[GalleryFilter, Depends()]
) -> Page[GalleryItem]:
    """Each tile's current label, newest first."""
    with access.reading() as (db, project):
        rows = gallery.matching(db, project, wanted)
        return paging.page_at_once(db, rows, partial(gallery.describe, db), newest_first=True)


@router.get("/scenes/{scene_id}/map")
def get_scene_map(access: AsAnalyst, scene_id: PathId) -> SceneMap:
    """All of a scene's tiles and objects."""
    with access.reading() as (db, project):
        scene = get_owned(db, Scene, scene_id, project_id=project.id)
        return maps.scene_map(
            db, access.service.files, project=project, scene=scene, blind_for=access.blind_for
        )


@router.get("/scenes/{scene_id}/predictions")
def get_predictions(access: AsReviewer, scene_id: PathId) -> PredictionsOut:
    """What the live model finds in the scene, once that has been asked for."""
    with access.reading() as (db, project):
        scene = get_owned(db, Scene, scene_id, project_id=project.id)
        return prepared.predictions(db, scene=scene).look_up(db, access.service.files)


@router.post("/scenes/{scene_id}/predictions")
def request_predictions(access: AsReviewer, scene_id: PathId) -> PredictionsOut:
    """Start a job for them, unless they are ready or on their way."""
    with access.locked() as (db, project):
        scene = get_owned(db, Scene, scene_id, project_id=project.id)
        return prepared.predictions(db, scene=scene).place(db, access.service.files)


@router.get("/models/{model_id}/report")
def get_report(access: AsReviewer, model_id: PathId) -> ReportOut:
    """Precision against recall, and the worst mistakes on the evaluation labels, once asked for."""
    with access.reading() as (db, project):
        model = get_owned(db, Model, model_id, project_id=project.id)
        return prepared.report(db, model=model).look_up(db, access.service.files)


@router.post("/models/{model_id}/report")
def request_report(access: AsReviewer, model_id: PathId) -> ReportOut:
    """Start a job for it, unless it is ready or on its way."""
    with access.locked() as (db, project):
        model = get_owned(db, Model, model_id, project_id=project.id)
        return prepared.report(db, model=model).place(db, access.service.files)
