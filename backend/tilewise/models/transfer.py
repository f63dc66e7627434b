"""Bringing an exported model into a project."""

import math

from sqlalchemy.orm import Session

from tilewise.errors import InvalidInputError
from tilewise.imagery import uploads
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.tables import Job
from tilewise.models import portable
from tilewise.models.portable import Description, Portable
from tilewise.projects.tables import Project
from tilewise.raster.source import Source


def request_import(db: Session, *, project: Project, upload_id: int) -> Job:
    (sent,) = uploads.get_uploads(db, project_id=project.id, ids=[upload_id])
    job = enqueue(db, project_id=project.id, kind="adopt", subject=sent.name, arguments={"upload": upload_id})
    uploads.give_to(job, [sent])
    return job


def read_for(project: Project, source: Source) -> Portable:
    """Refuses a model that the project could not use, or not go on training."""
    found = portable.read(source.path, name=source.name)
    if cause := _mismatch(project, found.description):
        raise InvalidInputError(f"{source.name} {cause}")
    return found


def _mismatch(project: Project, model: Description) -> str | None:
    theirs, ours = ([name.casefold() for name in one.classes] for one in (model, project))
    if model.kind != project.kind:
        return f"is a model for {model.kind}, and {project.name} is for {project.kind}. Choose another."
    if theirs != ours[: len(theirs)]:
        return (
            f"finds {', '.join(model.classes)}, and the classes of {project.name} are "
            f"{', '.join(project.classes)}. Use one whose classes start with the model's, in that order."
        )
    if model.network != project.network:
        return f"is of the network {model.network}, not {project.network}. Set the project's network to it."
    if model.kind == "change" and model.tile_size != project.tile_size:
        return f"judges tiles of {model.tile_size} px, not {project.tile_size}. Use a project with that size."
    if model.resolution and not math.isclose(model.resolution, project.resolution or 0, rel_tol=0.01):
        return f"works at {model.resolution:g} m to a pixel. Use a project with that working resolution."
    return None
