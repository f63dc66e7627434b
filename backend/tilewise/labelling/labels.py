"""Storing labels. Whatever is well formed is stored; what cannot apply is kept as a conflict."""

from uuid import UUID

from sqlalchemy import and_, bindparam, exists, func, select
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError, InvalidInputError
from tilewise.imagery import pictures
from tilewise.imagery.tables import Tile
from tilewise.labelling.objects import apply_edits
from tilewise.labelling.precedence import conflict
from tilewise.labelling.schemas import LabelIn
from tilewise.labelling.tables import Edit, Label
from tilewise.labelling.terms import Answer
from tilewise.projects.lifecycle import request_training
from tilewise.projects.tables import Project
from tilewise.projects.terms import Kind
from tilewise.raster.outlines import parse_outline
from tilewise.rounds import queue
from tilewise.rounds.lifecycle import current_round

IS_CURRENT = and_(Label.tile_id == Tile.id, Label.revision == Tile.revision)

_BY_CLIENT_ID = select(Label).filter_by(project_id=bindparam("project_id"), client_id=bindparam("client_id"))
_ANSWERS: dict[Kind, tuple[Answer, ...]] = {
    "objects": ("outlined", "skipped"),
    "change": ("changed", "unchanged", "skipped"),
}


def find(db: Session, *, project_id: int, client_id: UUID) -> Label | None:
    return db.scalar(_BY_CLIENT_ID, {"project_id": project_id, "client_id": client_id})


def already_stored(db: Session, *, project: Project, user_id: int, request: LabelIn) -> Label | None:
    stored = find(db, project_id=project.id, client_id=request.id)
    if stored and (stored.tile_id, stored.user_id, stored.answer) != (
        request.tile_id,
        user_id,
        request.answer,
    ):
        raise ConflictError(f"The id {request.id} belongs to a different label. Make a new id for each.")
    return stored


def parse(db: Session, *, project: Project, tile: Tile, request: LabelIn) -> Label:
    """The label, not yet stored and with no author."""
    classes = request.classes or project.classes
    _check_fits(project, request, classes)
    return Label(
        **request.model_dump(include={"answer", "skip_reason", "seconds", "proposals", "based_on"}),
        client_id=request.id,
        classes=classes,
        edits=_parse_edits(db, tile, request),
    )


def store(db: Session, *, project: Project, tile: Tile, label: Label, current: Label | None) -> None:
    """A person's label, which may spend the budget."""
    spends = tile.role == "pool" and not tile.answered and label.answer != "skipped"
    open_round = current_round(db, project_id=project.id) if spends else None
    label.spent, label.round_id = spends, open_round.id if open_round else None
    record(db, tile=tile, label=label, current=current)
    project.spent += spends
    if open_round:
        open_round.labelled += 1
    queue.withdraw(db, tile_id=tile.id)
    if tile.sample_position is not None and not db.scalar(
        select(exists().where(queue.awaits_sample(project.id)))
    ):
        request_training(project, trigger="evaluation labels")


def record(db: Session, *, tile: Tile, label: Label, current: Label | None) -> None:
    """Append a label to its tile. The caller holds the project's lock."""
    label.project_id, label.tile_id = tile.project_id, tile.id
    label.conflict = conflict(tile, label, current)
    apply_edits(db, scene_id=tile.scene_id, label=label)
    if label.applied and label.answer != "partial":
        label.revision = tile.revision = tile.revision + 1
        tile.state = "skipped" if label.answer == "skipped" else "labelled"
        tile.answered = tile.answered or label.answer != "skipped"
    db.add(label)


def current_label(db: Session, *, tile: Tile) -> Label | None:
    if tile.revision == 0:
        return None
    return db.scalar(select(Label).filter_by(tile_id=tile.id, revision=tile.revision))


def analyst_minutes(db: Session, *, project_id: int) -> float:
    """On pool tiles, skips and corrections included."""
    seconds = select(func.sum(Label.seconds)).filter_by(project_id=project_id, second_opinion=False)
    return (db.scalar(seconds.join(Tile).where(Tile.role == "pool")) or 0) / 60


def check_class(project: Project, name: str) -> None:
    if name not in project.classes:
        raise InvalidInputError(
            f"This project has no class {name}. Its classes are {', '.join(project.classes)}."
        )


def _check_fits(project: Project, request: LabelIn, classes: list[str]) -> None:
    if request.answer not in _ANSWERS[project.kind]:
        answers = ", ".join(_ANSWERS[project.kind])
        raise InvalidInputError(
            f"'{request.answer}' is no answer in a project for {project.kind}. Use one of {answers}."
        )
    for name in (*classes, *(edit.class_name for edit in request.edits)):
        check_class(project, name)


def _parse_edits(db: Session, tile: Tile, request: LabelIn) -> list[Edit]:
    if not request.edits:
        return []
    scene = pictures.stored_view(db, tile.scene_id)
    edits = [Edit(**edit.model_dump(exclude={"outline"})) for edit in request.edits]
    for number, (edit, sent) in enumerate(zip(edits, request.edits, strict=True), start=1):
        if sent.outline is not None:
            try:
                edit.outline = parse_outline(sent.outline, width=scene.width, height=scene.height)
            except InvalidInputError as error:
                raise type(error)(f"Edit {number}: {error}") from error
    return edits
