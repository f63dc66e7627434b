"""Adding scenes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, exists, or_, select
from sqlalchemy.orm import Session

from tilewise.areas.reach import Atlas
from tilewise.errors import ConflictError, InvalidInputError
from tilewise.files import FileStore, new_key
from tilewise.imagery import ground, identity, pictures, tiles, uploads
from tilewise.imagery.schemas import DateIn, SceneChange, SceneIn, SceneOut, dates_of
from tilewise.imagery.tables import Scene, Upload
from tilewise.imagery.terms import SceneState
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.tables import ACTIVE, STOPPED, Job
from tilewise.projects.tables import Project
from tilewise.raster.delivery import Delivery
from tilewise.raster.ingest import IngestedScene
from tilewise.raster.inspection import plan_scene
from tilewise.raster.naming import scene_name

IN_STATE: dict[SceneState, ColumnElement[bool]] = {
    "ready": Scene.description.is_not(None),
    "ingesting": Scene.job.has(Job.state.in_(ACTIVE)),
    "failed": Scene.job.has(Job.state.in_(STOPPED)),
}


def check_headers(*, project: Project, sources: Sequence[Delivery]) -> None:
    """Refuse at once what a worker would refuse from the header alone."""
    if project.kind == "objects" and len(sources) != 1:
        raise InvalidInputError("A scene of an objects project is one raster. Give one upload.")
    if project.kind == "change" and len(sources) != 2:
        raise InvalidInputError(
            "A scene of a change project is a pair. Give two uploads: before, then after."
        )
    plan_scene(sources, resolution=project.resolution)


def add(db: Session, *, project: Project, request: SceneIn) -> tuple[Scene, bool]:
    """The scene, and whether it is new: the same content again can only be given a site, or held out."""
    dates = dates_of(request.uploads)
    files = uploads.of_dates(db, project_id=project.id, dates=dates)
    last = files[dates[-1].parts[0]].name
    name = request.name or (scene_name(last) if len(dates[-1].parts) > 1 else last)
    if len({frozenset(files[part].sha256 for part in date.parts) for date in dates}) < len(dates):
        raise InvalidInputError(f"Both dates of {name} are the same file. Check the pairing.")
    content_hash = identity.content_hash(dates, lambda upload_id: files[upload_id].sha256)
    alike = or_(Scene.name == name, Scene.content_hash == content_hash)
    earlier = db.scalars(select(Scene).where(Scene.project_id == project.id, alike)).all()
    kept = [scene for scene in earlier if scene.state != "failed"]
    if same := next((scene for scene in kept if scene.content_hash == content_hash), None):
        role = request.role if request.role == "evaluation" else None
        change(db, project=project, scene=same, request=SceneChange(role=role, site=request.site))
        return same, False
    if kept:
        raise ConflictError(
            f"Another scene is already named {name}, with other files, bands or CRS. "
            "Give this one another name."
        )
    for failed in earlier:
        db.delete(failed)

    own = {id_: uploads.twin(db, file) if id_ in request.keep else file for id_, file in files.items()}
    arguments = {"dates": [_renumbered(date, own) for date in dates]}
    job = enqueue(db, project_id=project.id, kind="ingest", subject=name, arguments=arguments)
    uploads.give_to(job, list(own.values()))
    scene = Scene(
        **request.model_dump(include={"role", "site", "acquired_at"}),
        project_id=project.id,
        name=name,
        key=new_key(),
        content_hash=content_hash,
        dates=len(dates),
        job=job,
    )
    db.add(scene)
    db.flush()
    return scene, True


def _renumbered(date: DateIn, own: Mapping[int, Upload]) -> dict[str, Any]:
    lists = date.model_dump(include={"parts", "pan", "sidecars"})
    return date.model_dump() | {role: [own[id_].id for id_ in ids] for role, ids in lists.items()}


def change(db: Session, *, project: Project, scene: Scene, request: SceneChange) -> None:
    if request.site and request.site != scene.site:
        ground.set_site(db, project=project, scene=scene, site=request.site)
    if request.role:
        ground.set_role(db, project=project, scene=scene, role=request.role)


def store_ingested(db: Session, *, project: Project, scene: Scene, ingested: IngestedScene) -> None:
    scene.description = ingested.description.model_dump(mode="json")
    scene.acquired_at = scene.acquired_at or ingested.description.acquired
    ground.place(db, project=project, scene=scene)
    tiles.create(
        db,
        scene=scene,
        grid=ingested.tiles,
        roles=ground.tile_roles(db, scene, ingested.tiles.windows, Atlas.of_project(db, scene.project_id)),
    )
    project.ranking_stale = project.ranking_stale or scene.pool_tiles > 0


def any_in(db: Session, *, project: Project) -> bool:
    return bool(db.scalar(select(exists().where(Scene.project_id == project.id))))


def raster_paths(files: FileStore, scene: Scene) -> list[Path]:
    return [files.path(key) for key in scene.raster_keys]


def describe(scene: Scene) -> SceneOut:
    description = scene.raster if scene.description else None
    return SceneOut(
        id=scene.id,
        name=scene.name,
        role=scene.role,
        site=scene.site,
        acquired_at=scene.acquired_at,
        state=scene.state,
        error=(scene.job.error or "Its ingest was cancelled.") if scene.state == "failed" else None,
        job_id=scene.job_id,
        content_hash=scene.content_hash,
        registration=description.registration if description else None,
        width=description.width if description else None,
        height=description.height if description else None,
        georeferenced=description.georeferenced if description else None,
        tiles=scene.tile_count,
        thumbnail=pictures.thumbnail_address(scene) if description else None,
        blocks=scene.blocks,
    )
