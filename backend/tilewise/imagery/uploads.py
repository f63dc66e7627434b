"""Files on their way to becoming scenes or labels."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import PureWindowsPath

from sqlalchemy import and_, or_, select
from sqlalchemy.orm import Session

from tilewise.database import now
from tilewise.errors import ConflictError, NotFoundError
from tilewise.files import FileStore, new_key
from tilewise.imagery.tables import Upload
from tilewise.jobs.tables import STOPPED, Job
from tilewise.projects.tables import Project
from tilewise.raster.source import Source
from tilewise.service import Service

KEPT_UNUSED = timedelta(days=1)


def base_name(name: str) -> str:
    """Without any folders, whichever way their slashes lean."""
    return PureWindowsPath(name).name or name


def store(service: Service, *, project_id: int, name: str, chunks: Iterable[bytes]) -> Upload:
    """Takes the service, not a transaction: a long upload must hold no lock."""
    key, digest = f"projects/{project_id}/uploads/{new_key()}", hashlib.sha256()
    with service.files.writing(key) as partial, partial.open("wb") as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
    upload = Upload(project_id=project_id, name=base_name(name), key=key, sha256=digest.hexdigest())
    with service.transaction() as db:
        db.get_one(Project, project_id)
        db.add(upload)
    return upload


def get_uploads(db: Session, *, project_id: int, ids: Sequence[int]) -> list[Upload]:
    rows = db.scalars(select(Upload).where(Upload.project_id == project_id, Upload.id.in_(ids)))
    found = {upload.id: upload for upload in rows}
    for upload_id in ids:
        if upload_id not in found:
            raise NotFoundError(
                f"Upload {upload_id} is not there: uploads are kept for a day. Send the file again."
            )
    return [found[upload_id] for upload_id in ids]


def give_to(job: Job, uploads: Sequence[Upload]) -> None:
    for upload in uploads:
        if upload.job_id not in (None, job.id):
            raise ConflictError(f"The upload of {upload.name} has already been used. Send the file again.")
        upload.job_id = job.id


def as_sources(files: FileStore, uploads: Sequence[Upload]) -> list[Source]:
    return [Source(path=files.path(upload.key), name=upload.name) for upload in uploads]


def forget_spent(db: Session) -> list[str]:
    """Drop the uploads that no job needs any more. Returns their keys, to delete after the commit."""
    abandoned = and_(Upload.created_at < now() - KEPT_UNUSED, or_(Job.id.is_(None), Job.state.in_(STOPPED)))
    spent = select(Upload).outerjoin(Job).where(or_(Job.state == "succeeded", abandoned))
    uploads = db.scalars(spent.with_for_update(of=Upload, skip_locked=True)).all()
    for upload in uploads:
        db.delete(upload)
    return [upload.key for upload in uploads]
