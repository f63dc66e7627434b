"""Creating projects and changing their settings."""

from typing import NamedTuple, TypeVar

from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError, InvalidInputError, NotFoundError
from tilewise.projects.networks import check_network
from tilewise.projects.schemas import BudgetIn, ProjectChange, ProjectIn, ProjectOut, ScheduleOut
from tilewise.projects.tables import Project, ProjectRow
from tilewise.projects.terms import Kind, Role

Owned = TypeVar("Owned", bound=ProjectRow)


class TileSizes(NamedTuple):
    smallest: int
    default: int
    largest: int


TILE_SIZES: dict[Kind, TileSizes] = {"objects": TileSizes(64, 512, 1024), "change": TileSizes(16, 64, 256)}


def create(db: Session, *, request: ProjectIn) -> Project:
    tile_size = TILE_SIZES[request.kind].default if request.tile_size is None else request.tile_size
    _check_tile_size(request.kind, tile_size)
    classes = ["changed"] if request.kind == "change" else request.classes or ["aircraft"]
    _check_classes(request.kind, request.classes or classes)
    check_network(request.kind, request.network)
    project = Project(
        **request.model_dump(exclude={"budget", "classes", "tile_size"}), classes=classes, tile_size=tile_size
    )
    set_budget(project, budget=request.budget)
    db.add(project)
    _save_name(db, request.name)
    return project


def change(db: Session, *, project: Project, request: ProjectChange, has_scenes: bool) -> None:
    # Null is a resolution in its own right; for the others it means no change.
    changes = request.model_dump(exclude_none=True) | request.model_dump(
        include={"resolution"}, exclude_unset=True
    )
    _check_tile_size(project.kind, changes.get("tile_size", project.tile_size))
    for field in changes.keys() & {"tile_size", "resolution"}:
        if has_scenes and changes[field] != getattr(project, field):
            raise ConflictError(
                f"Scenes are cut at the present {field.replace('_', ' ')}. Another takes a new project."
            )
    if request.classes is not None:
        _check_classes(project.kind, request.classes)
        if request.classes[: len(project.classes)] != project.classes:
            raise ConflictError(
                f"Labels rely on the classes {', '.join(project.classes)}. Add new ones after them."
            )
    if request.strategy not in (None, project.strategy):
        project.ranking_stale = True
    if request.network and request.network != project.network:
        check_network(project.kind, request.network)
        project.ranking_stale = True
        request_training(project, trigger="new network")
    for field, value in changes.items():
        setattr(project, field, value)
    _save_name(db, project.name)


def set_budget(project: Project, *, budget: BudgetIn) -> None:
    project.budget, project.batch, project.target_f1 = budget.total, budget.batch, budget.target_f1


def request_training(project: Project, *, trigger: str) -> None:
    project.training_triggers = sorted({*project.training_triggers, trigger})


def get_owned(db: Session, table: type[Owned], row_id: int, *, project_id: int) -> Owned:
    """A row of another project is as good as missing."""
    row = db.get(table, row_id)
    if row is None or row.project_id != project_id:
        raise NotFoundError(f"This project has no {table.__name__.lower()} {row_id}.")
    return row


def describe(project: Project, *, role: Role) -> ProjectOut:
    stored = {
        field: getattr(project, field) for field in ProjectOut.model_fields.keys() - {"role", "schedule"}
    }
    return ProjectOut(
        **stored, role=role, schedule=ScheduleOut.model_validate(project) if project.cron else None
    )


def _check_tile_size(kind: Kind, size: int) -> None:
    smallest, _, largest = TILE_SIZES[kind]
    if not smallest <= size <= largest:
        raise InvalidInputError(f"Tiles for {kind} are {smallest} to {largest} px wide, not {size}.")


def _check_classes(kind: Kind, classes: list[str]) -> None:
    if kind == "change" and classes != ["changed"]:
        raise InvalidInputError("A change project has no classes to name. Leave them out.")
    if len({name.casefold() for name in classes}) < len(classes):
        raise InvalidInputError("Two classes have the same name.")


def _save_name(db: Session, name: str) -> None:
    try:
        db.flush()
    except IntegrityError as error:
        raise ConflictError(f"There is already a project named {name}. Choose another name.") from error
