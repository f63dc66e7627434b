from fastapi import APIRouter
from sqlalchemy import select

from tilewise.api.access import AsAdmin, PathId
from tilewise.errors import InvalidInputError
from tilewise.imagery import uploads
from tilewise.imagery.tables import ImportFolder
from tilewise.intake import folders
from tilewise.intake.planning import Intake
from tilewise.intake.schemas import FolderIn, FoldersOut, ImportOptions, PlanIn, PlanOut
from tilewise.jobs.schemas import JobOut
from tilewise.projects.lifecycle import get_owned
from tilewise.raster.source import Source

router = APIRouter(prefix="/projects/{project_id}", tags=["scenes"])


@router.post("/plan")
def plan_scenes(access: AsAdmin, request: PlanIn) -> PlanOut:
    """Group uploads into scenes: sidecars, parts, pansharpening and pairs. Changes nothing."""
    with access.reading() as (db, project):
        stored = uploads.get_uploads(db, project_id=project.id, ids=[file.upload for file in request.files])
    files = {
        file.path: Source(access.service.files.path(upload.key), file.path)
        for file, upload in zip(request.files, stored, strict=True)
    }
    if len(files) < len(stored):
        raise InvalidInputError("Two of the files have the same path. Give each with its folder.")
    intake = Intake(files, ImportOptions(crs=request.crs), corrections=request.corrections)
    return intake.plan(project.kind, resolution=project.resolution)


@router.get("/folders")
def list_import_folders(access: AsAdmin) -> FoldersOut:
    """Where the server may read, and the folders that this project has imported from or watches."""
    with access.reading() as (db, project):
        rows = db.scalars(select(ImportFolder).filter_by(project_id=project.id).order_by(ImportFolder.id))
        allowed = [str(folder) for folder in access.service.settings.import_folders]
        return FoldersOut(allowed=allowed, folders=[folders.describe(folder) for folder in rows])


@router.post("/folders", status_code=202)
def import_folder(access: AsAdmin, request: FolderIn) -> JobOut:
    """Add the scenes in a folder on the server, once or whenever new ones appear."""
    with access.locked() as (db, project):
        job = folders.start(db, project=project, request=request, settings=access.service.settings)
        access.audit(
            db, "import_folder", request.path, new=request.model_dump(exclude={"path"}, exclude_defaults=True)
        )
        return JobOut.model_validate(job)


@router.delete("/folders/{folder_id}", status_code=204)
def forget_import_folder(access: AsAdmin, folder_id: PathId) -> None:
    """Stop watching it. Its scenes stay."""
    with access.locked() as (db, project):
        folder = get_owned(db, ImportFolder, folder_id, project_id=project.id)
        access.audit(db, "forget_import_folder", folder.path)
        folders.forget(db, folder=folder)
