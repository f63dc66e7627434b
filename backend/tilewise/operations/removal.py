"""Deleting a project that never came to anything."""

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from tilewise.areas.tables import Area
from tilewise.errors import ConflictError
from tilewise.imagery.tables import ImportFolder, Scene, Upload
from tilewise.jobs.tables import ACTIVE, Job
from tilewise.models.tables import Model
from tilewise.projects.tables import Member, Project


def remove(db: Session, *, project: Project) -> list[str]:
    """Returns the keys of its uploads, to delete after the commit. The caller holds the project's lock."""
    if db.scalar(select(exists().where(Scene.project_id == project.id, Scene.description.is_not(None)))):
        raise ConflictError(f"{project.name} has scenes, and scenes are never erased. Archive them instead.")
    if db.scalar(select(exists().where(Job.project_id == project.id, Job.state.in_(ACTIVE)))):
        raise ConflictError(f"{project.name} has a job under way. Cancel it, or wait for it.")
    keys = db.scalars(select(Upload.key).filter_by(project_id=project.id)).all()
    for table in (Area, Upload, Scene, ImportFolder, Model, Job, Member):
        db.execute(delete(table).filter_by(project_id=project.id))
    db.delete(project)
    return list(keys)
