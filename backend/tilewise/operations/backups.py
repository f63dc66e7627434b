"""A backup is a folder: the rows as a SQLite database, the files that they name, and a manifest.

The manifest is replaced last, so the folder holds a whole backup at every moment after its first.
"""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import Boolean, Float, Integer, String, delete, exists, func, select, update
from sqlalchemy.orm import Session

from tilewise import schema
from tilewise.accounts.tables import Token, User
from tilewise.database import Database, insert_many, now
from tilewise.errors import ConflictError, InvalidInputError
from tilewise.files import FileStore, new_key
from tilewise.imagery.tables import Scene, Upload
from tilewise.jobs.tables import Job
from tilewise.labelling.tables import Label
from tilewise.models.tables import Model
from tilewise.operations import counters
from tilewise.projects.tables import Project
from tilewise.service import Service

MANIFEST = "backup.json"
ROWS_AT_ONCE = 10_000
MOST_SNAPSHOTS = 20

_MARK = "tilewise-backup"
"""An empty file that tells an interrupted first backup from a stranger's folder."""
_OF_THE_MOMENT = {"leases", "sign_in_attempts", "workers"}
"""Tables whose rows would mean nothing by the time of a restore."""

_Key = Annotated[str, Field(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")]


class Manifest(BaseModel):
    format: Literal[1] = 1
    made_at: datetime
    labels: int
    database: _Key
    sha256: dict[_Key, str]
    """Of the database and of each file, by its path in the folder."""


def back_up(service: Service, folder: Path) -> Manifest:
    """While people work. Into an earlier backup's folder, it copies only the files that are new."""
    with _own(folder):
        copies = FileStore(folder)
        sums = _read_manifest(folder).sha256 if (folder / MANIFEST).exists() else {}
        with service.database.reading() as db:
            bulk = _needed_keys(db)
        _copy_files(service.files, copies, bulk, sums)  # before the snapshot, which should be short
        for _ in range(MOST_SNAPSHOTS):
            with service.database.reading() as db:
                keys = _needed_keys(db)
                # A file can be used up and deleted after the snapshot began. The next will not name it.
                if lost := _copy_files(service.files, copies, keys, sums):
                    continue
                return _finish(db, copies, {f"files/{key}": sums[f"files/{key}"] for key in keys})
    raise ConflictError(f"The file store has lost {lost[0]}, so no whole backup can be made. Put it back.")


def restore(service: Service, folder: Path) -> Manifest:
    """Into an empty installation, on either database. The rows come last, in one transaction."""
    manifest = _read_manifest(folder)
    schema.migrate(service.database)
    with service.database.reading() as db:
        _require_empty(db)
    with TemporaryDirectory(dir=service.settings.data) as scratch:
        rows = Path(scratch, "rows.sqlite")
        _copy_checked(folder, manifest, manifest.database, rows)
        with closing(Database(rows)) as source:
            schema.migrate(source)  # an earlier release may have made it
            for name in manifest.sha256.keys() - {manifest.database}:
                with service.files.writing(name.removeprefix("files/")) as partial:
                    _copy_checked(folder, manifest, name, partial)
            with source.reading() as old, service.database.writing() as db:
                _require_empty(db)
                db.execute(delete(Token))
                _copy_rows(old, db)
                db.execute(update(Job).filter_by(state="running").values(state="queued"))
                db.execute(update(Project).values(ranking_stale=True))
                # Scans that outlived the database may speak of ids that new tiles will be given.
                for project_folder in service.files.folders_in("projects"):
                    service.files.delete_folder(f"{project_folder}/scans")
    return manifest


@contextmanager
def _own(folder: Path) -> Iterator[None]:
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARK).exists():
        raise InvalidInputError(f"{folder} holds other files. Give a new folder, or an earlier backup's.")
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    (folder / _MARK).touch()
    try:
        lock = FileLock(folder / "writing.lock").acquire(blocking=False)
    except Timeout as error:
        raise ConflictError(f"Another backup is being written to {folder}. Wait for it.") from error
    with lock:
        yield


def _needed_keys(db: Session) -> list[str]:
    """Those that cannot be made again from the others. The most perishable are first."""
    waiting = select(Upload.key).outerjoin(Job).where(Job.state.is_distinct_from("succeeded"))
    models = db.scalars(select(Model).where(~Model.pruned))
    scenes = db.scalars(select(Scene).where(Scene.description.is_not(None)))
    return [
        *db.scalars(waiting),
        *(model.weights_key for model in models),
        *(key for scene in scenes for key in scene.raster_keys),
    ]


def _copy_files(files: FileStore, copies: FileStore, keys: list[str], sums: dict[str, str]) -> list[str]:
    """Adds to `sums`, and returns the keys that the store does not have."""
    lost = []
    for key in keys:
        name = f"files/{key}"
        if name not in sums or not copies.exists(name):
            try:
                with copies.writing(name) as partial:
                    sums[name] = _sha256(shutil.copyfile(files.path(key), partial))
            except FileNotFoundError:
                lost.append(key)
    return lost


def _finish(db: Session, copies: FileStore, sums: dict[str, str]) -> Manifest:
    name = f"rows/{new_key()}.sqlite"
    with copies.writing(name) as partial:
        with closing(Database(partial)) as target:
            schema.migrate(target)
            with target.writing() as new:
                _copy_rows(db, new)
        sums[name] = _sha256(partial)
    labels = db.execute(select(func.count(Label.id))).scalar_one()
    manifest = Manifest(made_at=now(), labels=labels, database=name, sha256=sums)
    with copies.writing(MANIFEST) as partial:
        partial.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    for file in [*copies.under("rows"), *copies.under("files"), *copies.under("partial")]:
        if file.key not in sums:
            copies.delete(file.key)
    return manifest


def _copy_rows(source: Session, target: Session) -> None:
    for table in schema.all_tables().sorted_tables:
        if table.name not in _OF_THE_MOMENT:
            is_plain = all(isinstance(column.type, Integer | Float | Boolean | String) for column in table.c)
            rows = select(table).order_by(*table.primary_key).execution_options(yield_per=ROWS_AT_ONCE)
            for part in source.connection().execute(rows).partitions():
                if is_plain:
                    insert_many(target, table.name, table.c.keys(), map(tuple, part))
                else:
                    target.connection().execute(table.insert(), [row._asdict() for row in part])
        if table.autoincrement_column is not None:
            counters.carry_over(source.connection(), target.connection(), table)


def _read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InvalidInputError(f"{folder} has no {MANIFEST}, so it holds no finished backup.") from error
    except ValidationError as error:
        raise InvalidInputError(
            f"{folder / MANIFEST} is damaged, or from a later release of Tilewise."
        ) from error


def _copy_checked(folder: Path, manifest: Manifest, name: str, destination: Path) -> None:
    source = folder / name
    if not source.is_file() or _sha256(shutil.copyfile(source, destination)) != manifest.sha256.get(name):
        raise InvalidInputError(f"{source} is missing or damaged, so nothing was restored. Use another copy.")


def _require_empty(db: Session) -> None:
    if db.scalar(select(exists(User) | exists(Project))):
        raise ConflictError(
            "This installation has users or projects, and a restore overwrites nothing. "
            "Restore into a new data folder or database."
        )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
