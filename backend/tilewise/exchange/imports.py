"""Turning what a file says of a scene into labels. Importing the same file again changes nothing."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID, uuid4

import numpy as np
import shapely
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.errors import InvalidInputError
from tilewise.exchange.schemas import ImportIn
from tilewise.exchange.truth import Truth
from tilewise.imagery import uploads
from tilewise.imagery.tables import Tile
from tilewise.imagery.tiles import TileArrays
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.tables import Job
from tilewise.labelling import labels
from tilewise.labelling.precedence import outranks
from tilewise.labelling.tables import Edit, Label, SceneObject
from tilewise.labelling.terms import Answer
from tilewise.projects.lifecycle import request_training
from tilewise.projects.tables import Project
from tilewise.raster.overlap import boxes
from tilewise.rounds.queue import withdraw_unwanted


@dataclass(frozen=True)
class Planned:
    tile_id: int
    answer: Answer
    classes: list[str]
    edits: list[Edit]


@dataclass(frozen=True)
class Plan:
    labels: list[Planned]
    kept: int
    """Tiles that are left as analysts labelled them."""


def request(db: Session, *, project: Project, user_id: int | None, request: ImportIn) -> Job:
    if project.kind == "change" and request.format != "masks":
        raise InvalidInputError("A change project imports masks, which mark the changed pixels.")
    for name in request.categories.values():
        labels.check_class(project, name)
    files = uploads.get_uploads(db, project_id=project.id, ids=request.uploads)
    subject = files[0].name if len(files) == 1 else f"{len(files)} files"
    arguments = {"request": request.model_dump(), "user_id": user_id}
    job = enqueue(db, project_id=project.id, kind="import", subject=subject, arguments=arguments)
    uploads.give_to(job, files)
    return job


def plan(db: Session, *, scene_id: int, tiles: TileArrays, rows: Sequence[int], truth: Truth) -> Plan:
    """The labels that would change anything in some rows of a scene's tiles; first those with edits."""
    standing = select(Label.tile_id, Label.source, Label.answer, Label.classes).join(Tile, labels.IS_CURRENT)
    current = {
        label.tile_id: label for label in db.execute(standing.where(Tile.scene_id == scene_id, Tile.answered))
    }
    ids = tiles.ids.tolist()
    free = [
        row for row in rows if ids[row] not in current or not outranks(current[ids[row]].source, "import")
    ]

    edits: dict[int, list[Edit]] = defaultdict(list)
    tree = shapely.STRtree(boxes(tiles.windows[rows]))
    for edit, outline in _edits(db, scene_id, truth):
        touched = tree.query(outline, predicate="intersects")
        if len(touched):
            shares = shapely.area(shapely.intersection(tree.geometries[touched], outline))
            # It goes with the tile that holds most of it, so not at all if an analyst has labelled that.
            edits[rows[touched[np.argmax(shares)]]].append(edit)

    planned = []
    for row in sorted(free, key=lambda row: row not in edits):
        answer: Answer = (
            "outlined" if truth.changed is None else "changed" if truth.changed[row] else "unchanged"
        )
        before = current.get(ids[row])
        classes = list(dict.fromkeys([*(before.classes if before else []), *truth.classes]))
        if (
            row in edits
            or not before
            or (before.source, before.answer, before.classes) != ("import", answer, classes)
        ):
            planned.append(Planned(ids[row], answer, classes, edits.get(row, [])))
    return Plan(planned, kept=len(rows) - len(free))


def apply(db: Session, *, project: Project, user_id: int | None, planned: Sequence[Planned]) -> None:
    """The caller holds the project's lock. An analyst who was quicker than the plan still outranks it."""
    rows = (
        select(Tile, Label)
        .outerjoin(Label, labels.IS_CURRENT)
        .where(Tile.id.in_([one.tile_id for one in planned]))
    )
    standing = {tile.id: (tile, current) for tile, current in db.execute(rows)}
    for one in planned:
        tile, current = standing[one.tile_id]
        label = Label(client_id=uuid4(), user_id=user_id, source="import", based_on=tile.revision)
        label.answer, label.classes, label.edits = one.answer, one.classes, one.edits
        labels.record(db, tile=tile, label=label, current=current)
    withdraw_unwanted(db, project_id=project.id)
    request_training(project, trigger="import")


def _edits(db: Session, scene_id: int, truth: Truth) -> Iterator[tuple[Edit, shapely.MultiPolygon]]:
    """The file replaces what earlier imports said of its classes. What analysts changed stays so."""
    known = {one.id: one for one in db.scalars(select(SceneObject).filter_by(scene_id=scene_id))}
    wanted = {_id_of(name, outline): (name, outline) for name, outline in truth.objects}
    merged = (
        select(Edit.object_id)
        .join(Label)
        .join(Tile)
        .where(Tile.scene_id == scene_id, Edit.outcome == "merged")
    )
    for object_id in db.scalars(merged):
        if object_id not in known:
            wanted.pop(object_id, None)
    for old in known.values():
        if (
            old.source == "import"
            and not old.removed
            and old.class_name in truth.classes
            and old.id not in wanted
        ):
            yield (
                Edit(object_id=old.id, based_on=old.revision, class_name=old.class_name, outline=None),
                old.outline,
            )
    for object_id, (name, outline) in wanted.items():
        same = known.get(object_id)
        if same is None or (same.removed and same.source == "import"):
            based_on = same.revision if same else 0
            yield Edit(object_id=object_id, based_on=based_on, class_name=name, outline=outline), outline


def _id_of(class_name: str, outline: shapely.MultiPolygon) -> UUID:
    return UUID(bytes=hashlib.sha256(class_name.encode() + outline.wkb).digest()[:16], version=4)
