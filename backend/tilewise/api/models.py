from fastapi import APIRouter, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.api.access import AsAdmin, AsAnalyst, AsReviewer, PathId
from tilewise.api.paging import Paging
from tilewise.audit import log
from tilewise.exports.models import export
from tilewise.fields import Page
from tilewise.imagery import uploads
from tilewise.jobs.schemas import JobOut
from tilewise.loop import status
from tilewise.loop.advance import advance
from tilewise.loop.schemas import StatusOut
from tilewise.models import registry, transfer
from tilewise.models.schemas import ModelImportIn, ModelOut, RollbackIn
from tilewise.models.tables import Model
from tilewise.projects.lifecycle import get_owned, request_training
from tilewise.projects.tables import Project

router = APIRouter(prefix="/projects/{project_id}", tags=["models"])


@router.get("/models")
def list_models(access: AsAnalyst, paging: Paging, newest_first: bool = False) -> Page[ModelOut]:
    with access.reading() as (db, project):
        return paging.page(
            db,
            select(Model).filter_by(project_id=project.id),
            ModelOut.model_validate,
            newest_first=newest_first,
        )


class ZipResponse(Response):
    media_type = "application/zip"


@router.get("/models/{model_id}/file", response_class=ZipResponse)
def export_model(access: AsReviewer, model_id: PathId) -> ZipResponse:
    """A zip of `model.safetensors` and its description, `model.json`."""
    with access.reading() as (db, project):
        model = get_owned(db, Model, model_id, project_id=project.id)
        packed = export(db, access.service.files, project=project, model=model)
        name = f"project-{project.id}-model-{model.number}.zip"
    access.audit_download("export_model", f"model {model.number}")
    return ZipResponse(packed, headers={"Content-Disposition": f'attachment; filename="{name}"'})


@router.post("/models", status_code=202)
def import_model(access: AsAdmin, request: ModelImportIn) -> JobOut:
    """Start a job that scores an exported model here, and makes it live unless it is clearly worse."""
    with access.reading() as (db, project):
        sent = uploads.get_uploads(db, project_id=project.id, ids=[request.upload])
        transfer.read_for(project, *uploads.as_sources(access.service.files, sent))
    with access.locked() as (db, project):
        job = transfer.request_import(db, project=project, upload_id=request.upload)
        access.audit(db, "import_model", job.title, new={"sha256": sent[0].sha256})
        return JobOut.model_validate(job)


@router.post("/trainings", status_code=202)
def train_now(access: AsAdmin) -> StatusOut:
    """Train now, or after the training that is running. The status says `working` until all is done."""
    with access.locked() as (db, project):
        request_training(project, trigger="by hand")
        access.audit(db, "train_now")
        advance(db, project)
        return status.status(db, project=project)


@router.put("/rollback")
def roll_back(access: AsAdmin, request: RollbackIn) -> ModelOut:
    """Make a model live, and keep it so until the rollback is released. Training goes on from it."""
    with access.changing() as (db, project):
        model = get_owned(db, Model, request.model_id, project_id=project.id)
        old = _standing(db, project)
        registry.roll_back(db, project=project, model=model)
        access.audit(db, "roll_back", old=old, new=_standing(db, project))
    return ModelOut.model_validate(model)


@router.delete("/rollback", status_code=204)
def release_rollback(access: AsAdmin) -> None:
    with access.changing() as (db, project):
        old = _standing(db, project)
        registry.release(db, project=project)
        access.audit(db, "release_rollback", old=old, new=_standing(db, project))


def _standing(db: Session, project: Project) -> log.Values:
    live = registry.live_model(db, project_id=project.id)
    return {"live_model": live and live.number, "held": project.held_at_model is not None}
