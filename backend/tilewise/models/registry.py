"""Which models a project has, and which of them is live."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from tilewise.models.tables import Model
from tilewise.projects.lifecycle import request_training
from tilewise.projects.tables import Project


def live_model(db: Session, *, project_id: int) -> Model | None:
    return db.scalar(select(Model).where(Model.project_id == project_id, Model.live))


def latest_model(db: Session, *, project_id: int) -> Model | None:
    return db.scalar(select(Model).filter_by(project_id=project_id).order_by(Model.number.desc()).limit(1))


def classes_of(model: Model, project: Project) -> list[str]:
    """It knows nothing of those that were added after it was trained."""
    return project.classes[: len(model.description.get("thresholds", project.classes))]


def register(db: Session, *, project: Project, model: Model) -> None:
    """It is numbered here, under the project's lock, since an import and a training may end together."""
    latest = latest_model(db, project_id=project.id)
    model.number = latest.number + 1 if latest else 1
    db.add(model)
    if model.promoted and project.held_at_model is None:
        _make_live(db, project, model)


def roll_back(db: Session, *, project: Project, model: Model) -> None:
    """The model stays live, whatever is trained, until it is released."""
    model.require_weights()
    project.held_at_model = (latest_model(db, project_id=project.id) or model).number
    _make_live(db, project, model)
    request_training(project, trigger="rollback")  # which scores it on today's evaluation labels


def release(db: Session, *, project: Project) -> None:
    """The last model to have passed during the hold goes live. One that was rolled back does not return."""
    if project.held_at_model is None:
        return
    passed = select(Model).where(
        Model.project_id == project.id, Model.promoted, Model.number > project.held_at_model
    )
    project.held_at_model = None
    if model := db.scalar(passed.order_by(Model.number.desc()).limit(1)):
        _make_live(db, project, model)


def _make_live(db: Session, project: Project, model: Model) -> None:
    if not model.live:
        db.execute(update(Model).where(Model.project_id == project.id, Model.live).values(live=False))
        model.live = project.ranking_stale = True
