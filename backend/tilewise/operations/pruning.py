"""Deleting files and checkpoints that nothing needs. A model's row, with its scores and its labels, stays."""

import logging
import threading
from collections.abc import Sequence

from sqlalchemy import exists, select

from tilewise.database import now
from tilewise.files import ABANDONED, FileStore
from tilewise.jobs import results
from tilewise.jobs.tables import ACTIVE, QUEUE_OF, Job
from tilewise.loop.advance import locked
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise.service import Service

PRUNE_SECONDS = 3600

log = logging.getLogger(__name__)

_MODEL_WORK = [kind for kind, queue in QUEUE_OF.items() if queue == "model" and kind != "scan"]
"""A scan may never end, and it checks the live model before each piece."""


def prune_regularly(service: Service, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            with service.database.reading() as db:
                project_ids = db.scalars(select(Project.id)).all()
            for project_id in project_ids:
                prune_project(service, project_id)
            prune_leftovers(service.files)
        except Exception:
            log.exception("Pruning failed, and will be tried again.")
        stop.wait(PRUNE_SECONDS)


def prune_leftovers(files: FileStore) -> None:
    files.delete_abandoned()
    files.delete_older(results.FOLDER, than=results.KEPT)


def prune_project(service: Service, project_id: int) -> None:
    """Not while a job may be reading a model."""
    busy = exists().where(Job.project_id == project_id, Job.state.in_(ACTIVE), Job.kind.in_(_MODEL_WORK))
    with locked(service, project_id) as (db, project):
        if db.scalar(select(busy)):
            return
        whole = select(Model).filter_by(project_id=project_id, pruned=False).order_by(Model.number)
        models = db.scalars(whole).all()
        for model in unused(models, latest=service.settings.kept_models, held_at=project.held_at_model):
            model.pruned = True
    _delete_folders(service.files, project_id, models)


def unused(models: Sequence[Model], *, latest: int, held_at: int | None) -> set[Model]:
    """Takes them oldest first. The latest stay, and any that is live, best, imported or about to go live."""
    scored = [model for model in models if model.f1 is not None]
    kept = [
        *models[-latest:],
        *(model for model in models if model.live or model.imported_from),
        *sorted(scored, key=lambda model: model.f1 or 0)[-1:],
        *[model for model in models if model.promoted and held_at is not None][-1:],
    ]
    return set(models) - set(kept)


def _delete_folders(files: FileStore, project_id: int, models: Sequence[Model]) -> None:
    """A folder with no row is from a training that failed, or one that is about to commit."""
    known = {model.folder_key: model.pruned for model in models}
    for folder in files.folders_in(f"projects/{project_id}/models"):
        if known.get(folder) or (
            folder not in known and all(file.written_at < now() - ABANDONED for file in files.under(folder))
        ):
            files.delete_folder(folder)
