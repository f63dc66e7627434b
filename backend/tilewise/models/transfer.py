"""Models out of a project and into one."""

import hashlib
import math

from sqlalchemy.orm import Session

from tilewise.errors import InvalidInputError
from tilewise.files import FileStore
from tilewise.imagery import uploads
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.tables import Job
from tilewise.models import lineage, portable
from tilewise.models.portable import Description, Portable
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise.raster.source import Source

_SCORES = ("f1", "f1_low", "f1_high", "precision", "recall", "evaluation_labels", "evaluation_positives")


def classes_of(model: Model, project: Project) -> list[str]:
    """It knows nothing of those that were added after it was trained."""
    return project.classes[: len(model.description.get("thresholds", project.classes))]


def export(db: Session, files: FileStore, *, project: Project, model: Model) -> bytes:
    weights = files.path(model.weights_key).read_bytes()
    description = Description(
        format_version=1,
        origin=f"model {model.number} of {project.name}",
        kind=project.kind,
        classes=classes_of(model, project),
        network=model.network,
        tile_size=project.tile_size,
        resolution=project.resolution,
        checkpoint=portable.Checkpoint.model_validate(model.description),
        scores={name: getattr(model, name) for name in _SCORES},
        weights_sha256=hashlib.sha256(weights).hexdigest(),
        trained_on=lineage.ground_of(db, model),
    )
    return Portable(description, weights).packed()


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
        return (
            f"is a model for {model.kind}, and {project.name} is for {project.kind}. Choose another."
        )
    if theirs != ours[: len(theirs)]:
        return (
            f"finds {', '.join(model.classes)}, and the classes of {project.name} are "
            f"{', '.join(project.classes)}. Use a project whose classes start with the model's, in that order."
        )
    if model.network != project.network:
        return f"is of the network {model.network}, not {project.network}. Set the project's network to it."
    if model.kind == "change" and model.tile_size != project.tile_size:
        return f"judges tiles of {model.tile_size} px, not {project.tile_size}. Use a project with that size."
    if model.resolution and not math.isclose(model.resolution, project.resolution or 0, rel_tol=0.01):
        return f"works at {model.resolution:g} m to a pixel. Use a project with that working resolution."
    return None
