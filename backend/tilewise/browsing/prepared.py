"""Predictions and reports, which a worker makes once, when someone first asks for them."""

import hashlib
from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tilewise.areas import reach
from tilewise.browsing.schemas import PredictionsOut, Prepared, ReportOut
from tilewise.errors import ConflictError
from tilewise.files import FileStore
from tilewise.imagery.tables import Scene, Tile
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.schemas import JobOut
from tilewise.jobs.tables import ACTIVE, Job
from tilewise.jobs.terms import JobKind
from tilewise.labelling.tables import Label
from tilewise.models.registry import live_model
from tilewise.models.tables import Model

Made = TypeVar("Made", bound=Prepared)


@dataclass(frozen=True)
class Order(Generic[Made]):
    form: type[Made]
    kind: JobKind
    subject: str
    model: Model
    key: str
    """Of its file. It changes whenever the contents would."""
    scene_id: int | None = None

    def look_up(self, db: Session, files: FileStore) -> Made:
        if files.path(self.key).exists():
            return self.form.model_validate_json(files.path(self.key).read_bytes())
        job = self._latest_job(db)
        return self.form(model_id=self.model.id, job=JobOut.model_validate(job) if job else None)

    def place(self, db: Session, files: FileStore) -> Made:
        """The caller holds the project's lock."""
        job = self._latest_job(db)
        if not files.exists(self.key) and not (job and job.state in ACTIVE):
            arguments = {"key": self.key, "model_id": self.model.id, "scene_id": self.scene_id}
            enqueue(
                db,
                project_id=self.model.project_id,
                kind=self.kind,
                subject=self.subject,
                arguments=arguments,
            )
        return self.look_up(db, files)

    def _latest_job(self, db: Session) -> Job | None:
        alike = select(Job).filter_by(project_id=self.model.project_id, kind=self.kind)
        return db.scalar(
            alike.where(Job.arguments["key"].as_string() == self.key).order_by(Job.id.desc()).limit(1)
        )


def predictions(db: Session, *, scene: Scene) -> Order[PredictionsOut]:
    model = live_model(db, project_id=scene.project_id)
    if model is None:
        raise ConflictError("There is no model yet. The first is trained when a round is complete.")
    if scene.state != "ready":
        raise ConflictError(f"{scene.name} has not been ingested.")
    ground = reach.of_scene(db, scene).ground
    areas = "" if ground is None else hashlib.sha256(ground.wkb).hexdigest()[:16]
    key = f"{model.folder_key}/predictions/{scene.key}{areas}.json"
    return Order(PredictionsOut, "preview", scene.name, model, key, scene.id)


def report(db: Session, *, model: Model) -> Order[ReportOut]:
    held_out = (
        select(func.count(), func.sum(Label.id), func.max(Label.created_at)).select_from(Label).join(Tile)
    )
    held_out = held_out.where(Tile.project_id == model.project_id, Tile.role == "evaluation")
    count, checksum, latest = db.execute(
        held_out.where(Tile.state == "labelled", Label.source != "machine")
    ).one()
    if not count:
        raise ConflictError(
            "There are no evaluation labels. Hold out ground, and import or queue its labels."
        )
    imported = select(func.count(Model.imported_from)).filter_by(project_id=model.project_id)
    # With a time, since a restore can give the ids of labels that it lacks to others.
    key = f"{model.folder_key}/report-{count}-{checksum}-{latest:%Y%m%d%H%M%S}-{db.scalar(imported)}.json"
    return Order(ReportOut, "report", f"model {model.number}", model, key)
