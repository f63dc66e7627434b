from fastapi import APIRouter

from tilewise.api.access import AsAdmin
from tilewise.exchange import imports
from tilewise.exchange.schemas import ImportIn
from tilewise.jobs.schemas import JobOut

router = APIRouter(prefix="/projects/{project_id}", tags=["imports"])


@router.post("/imports", status_code=202)
def import_labels(access: AsAdmin, request: ImportIn) -> JobOut:
    """Import uploaded label files. The job's result says what matched, what did not, and why."""
    with access.changing() as (db, project):
        job = imports.request(db, project=project, user_id=access.user_id, request=request)
        if not request.dry_run:
            options = request.model_dump(exclude={"uploads"}, exclude_defaults=True)
            access.audit(db, "import_labels", job.title, new=options)
        return JobOut.model_validate(job)
