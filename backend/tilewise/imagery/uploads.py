"""Files on their way to becoming scenes or labels."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import PureWindowsPath

from sqlalchemy import Select, and_, or_, select
from sqlalchemy.orm import Session

from tilewise.database import now
from tilewise.errors import ConflictError, NotFoundError
from tilewise.files import FileStore, new_key
from tilewise.imagery.schemas import DateIn
from tilewise.imagery.tables import Upload
from tilewise.imagery.tiles import ROWS_AT_ONCE
from tilewise.jobs.tables import STOPPED, Job
from tilewise.projects.tables import Project
from tilewise.raster.delivery import Delivery
from tilewise.raster.source import Source
from tilewise.service import Service

KEPT_UNUSED = timedelta(days=1)
OFFERED_AGAIN = timedelta(hours=20)
"""Short of a day, so that one which is offered is still there when it is used."""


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
    own = select(Upload).filter_by(project_id=project_id)
    found: dict[int, Upload] = {}
    for start in range(0, len(ids), ROWS_AT_ONCE):
        rows = db.scalars(own.where(Upload.id.in_(ids[start : start + ROWS_AT_ONCE])))
        found |= {upload.id: upload for upload in rows}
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


def of_dates(db: Session, *, project_id: int, dates: Sequence[DateIn]) -> dict[int, Upload]:
    ids = [upload_id for date in dates for upload_id in date.uploads]
    return {upload.id: upload for upload in get_uploads(db, project_id=project_id, ids=ids)}


def deliveries(db: Session, files: FileStore, *, project_id: int, dates: Sequence[DateIn]) -> list[Delivery]:
    stored = of_dates(db, project_id=project_id, dates=dates)

    def sources(ids: Sequence[int]) -> tuple[Source, ...]:
        return tuple(as_sources(files, [stored[upload_id] for upload_id in ids]))

    return [
        Delivery(sources(d.parts), sources(d.pan), sources(d.sidecars), d.crs, tuple(d.bands or ()) or None)
        for d in dates
    ]


def twin(db: Session, upload: Upload) -> Upload:
    """Another row for the same file, for one job to spend while the first waits for the next."""
    other = Upload(project_id=upload.project_id, name=upload.name, key=upload.key, sha256=upload.sha256)
    db.add(other)
    db.flush()
    return other


def discard_unused(service: Service, uploads: Sequence[Upload]) -> None:
    with service.transaction() as db:
        keys = _forget(
            db, select(Upload).where(Upload.key.in_([u.key for u in uploads]), Upload.job_id.is_(None))
        )
    for key in keys:
        service.files.delete(key)


def forget_spent(db: Session) -> list[str]:
    """Drop the uploads that no job needs any more. Returns their keys, to delete after the commit."""
    abandoned = and_(Upload.created_at < now() - KEPT_UNUSED, or_(Job.id.is_(None), Job.state.in_(STOPPED)))
    return _forget(db, select(Upload).outerjoin(Job).where(or_(Job.state == "succeeded", abandoned)))


def _forget(db: Session, rows: Select[Upload]) -> list[str]:
    uploads = db.scalars(rows.limit(ROWS_AT_ONCE).with_for_update(of=Upload, skip_locked=True)).all()
    for upload in uploads:
        db.delete(upload)
    keys = {upload.key for upload in uploads}
    return list(keys.difference(db.scalars(select(Upload.key).where(Upload.key.in_(keys))))) if keys else []
