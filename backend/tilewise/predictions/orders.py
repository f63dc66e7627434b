"""Asking for predictions, and the stored scenes that they are then made of."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.areas.reach import Atlas
from tilewise.errors import ConflictError, NotFoundError
from tilewise.exports import snapshot
from tilewise.exports.features import Feature
from tilewise.files import FileStore
from tilewise.imagery import tiles
from tilewise.imagery.scenes import raster_paths
from tilewise.imagery.tables import Scene
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.tables import Job
from tilewise.models.registry import live_model
from tilewise.models.tables import Model
from tilewise.predictions.ground import Subject
from tilewise.predictions.schemas import PredictIn
from tilewise.projects.lifecycle import get_owned
from tilewise.projects.tables import Project


def request(db: Session, *, project: Project, request: PredictIn) -> Job:
    model = (
        get_owned(db, Model, request.model_id, project_id=project.id)
        if request.model_id
        else live_model(db, project_id=project.id)
    )
    if model is None:
        raise ConflictError("There is no model yet. Complete a round, or import one.")
    model.require_weights()
    ready = select(Scene.id).filter_by(project_id=project.id).where(Scene.tile_count > 0).order_by(Scene.id)
    wanted = Scene.id.in_(request.scene_ids) if request.scene_ids else Scene.role != "archived"
    scene_ids = db.scalars(ready.where(wanted)).all()
    if missing := set(request.scene_ids or ()) - set(scene_ids):
        raise NotFoundError(f"This project has no ingested scene {min(missing)}.")
    if not scene_ids:
        raise ConflictError(f"{project.name} has no scenes to predict. Add some.")
    subject = f"model {model.number} on {len(scene_ids):,} scene{'s' * (len(scene_ids) > 1)}"
    arguments = {"model_id": model.id, "scene_ids": list(scene_ids)}
    return enqueue(db, project_id=project.id, kind="predict", subject=subject, arguments=arguments)


def subject_of(db: Session, files: FileStore, *, project: Project, scene: Scene, atlas: Atlas) -> Subject:
    return Subject(
        name=scene.name,
        site=scene.site,
        acquired_at=scene.acquired_at,
        raster=scene.raster,
        paths=raster_paths(files, scene),
        tile_size=project.tile_size,
        windows=tiles.load(db, scene_id=scene.id).windows,
        reach=atlas.reach(scene.raster, scene.id),
        answers=_by_people(snapshot.read_tiles(db, scene)),
        objects=_by_people(snapshot.read_objects(db, scene, classes=project.classes)),
    )


def _by_people(features: list[Feature]) -> list[Feature]:
    """A suggestion is only another machine's guess."""
    return [feature for feature in features if feature.properties["source"] != "machine"]
