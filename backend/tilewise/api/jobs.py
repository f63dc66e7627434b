from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from sqlalchemy import select

from tilewise.api.access import AsAdmin, AsAnalyst, AsReviewer, PathId
from tilewise.api.paging import Paging
from tilewise.fields import Page
from tilewise.jobs import queueing, results
from tilewise.jobs.schemas import JobOut
from tilewise.jobs.tables import Job
from tilewise.jobs.terms import JobKind, JobState
from tilewise.projects.lifecycle import get_owned
from tilewise.projects.terms import Role

router = APIRouter(prefix="/projects/{project_id}/jobs", tags=["jobs"])


@router.get("")
def list_jobs(
    access: AsAnalyst,
    paging: Paging,
    state: Annotated[list[JobState] | None, Query()] = None,
    kind: JobKind | None = None,
) -> Page[JobOut]:
    """Newest first."""
    rows = select(Job).filter_by(project_id=access.project_id)
    rows = rows.where(Job.state.in_(state)) if state else rows
    rows = rows.filter_by(kind=kind) if kind else rows
    with access.reading() as (db, _):
        return paging.page(db, rows, partial(_shown_to, access.role), newest_first=True)


@router.get("/{job_id}")
def get_job(access: AsAnalyst, job_id: PathId) -> JobOut:
    with access.reading() as (db, project):
        return _shown_to(access.role, get_owned(db, Job, job_id, project_id=project.id))


@router.get("/{job_id}/file", response_class=FileResponse)
def download_job_file(access: AsReviewer, job_id: PathId) -> FileResponse:
    """What an export or a prediction made. It is kept for a week."""
    with access.reading() as (db, project):
        job = get_owned(db, Job, job_id, project_id=project.id)
        key, name = results.file_of(access.service.files, job)
    access.audit_download("download_job_file", f"{name}, of {job.title}")
    return FileResponse(access.service.files.path(key), filename=name, media_type="application/octet-stream")


@router.post("/{job_id}/retry")
def retry_job(access: AsAdmin, job_id: PathId) -> JobOut:
    with access.changing() as (db, project):
        job = get_owned(db, Job, job_id, project_id=project.id)
        queueing.retry(db, job=job)
        access.audit(db, "retry_job", job.title)
    return JobOut.model_validate(job)


@router.post("/{job_id}/cancel")
def cancel_job(access: AsAdmin, job_id: PathId) -> JobOut:
    with access.changing() as (db, project):
        job = get_owned(db, Job, job_id, project_id=project.id)
        queueing.cancel(db, job=job)
        access.audit(db, "cancel_job", job.title)
    return JobOut.model_validate(job)


def _shown_to(role: Role, job: Job) -> JobOut:
    """A result holds predictions, or the files of a folder, so only those who may ask for it see it whole."""
    shown = JobOut.model_validate(job)
    if shown.result and role != "admin" and not (role == "reviewer" and job.kind in ("export", "predict")):
        shown.result = {"summary": shown.result["summary"]}
    return shown
