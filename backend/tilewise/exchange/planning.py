"""The labels that would bring a scene in line with its files. The same files again change nothing."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.exchange.frames import Target
from tilewise.exchange.schemas import ImportIn
from tilewise.exchange.truth import Mark, Truth
from tilewise.imagery.tables import Tile
from tilewise.imagery.tiles import TileArrays
from tilewise.labelling.batches import Change
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.objects import duplicates
from tilewise.labelling.precedence import outranks
from tilewise.labelling.tables import Edit, Label, SceneObject
from tilewise.labelling.terms import Answer
from tilewise.projects.tables import Project


@dataclass(frozen=True)
class Planned:
    tile_id: int
    answer: Answer
    classes: list[str]
    changes: list[Change]


@dataclass(frozen=True)
class Plan:
    labels: list[Planned]
    """Those with changes first, so that no tile is complete before its neighbours' objects are in."""
    counts: Counter[str]
    withheld: Counter[str]
    """Objects that go with no label, by cause."""


def plan(
    db: Session,
    *,
    project: Project,
    scene_id: int,
    tiles: TileArrays,
    target: Target,
    truth: Truth,
    request: ImportIn,
) -> Plan:
    standing = select(Label.tile_id, Label.source, Label.answer, Label.classes).join(Tile, IS_CURRENT)
    by_id = {one.tile_id: one for one in db.execute(standing.where(Tile.scene_id == scene_id, Tile.answered))}
    current = [by_id.get(tile_id) for tile_id in tiles.ids.tolist()]
    wanted = tiles.roles == request.only if request.only else tiles.roles != "archived"
    kept = wanted & np.array([one is not None and outranks(one.source, "import") for one in current])
    asked = truth.asked(target, project.classes, complete=bool(request.complete)) & wanted[:, None]

    changes: dict[int, list[Change]] = defaultdict(list)
    withheld: Counter[str] = Counter()
    if project.kind == "change":
        changed = truth.changed(target) & wanted
        asked |= changed[:, None]
        spoken = asked.any(axis=1)
    else:
        marks = [mark._replace(is_box=True) for mark in truth.marks] if request.as_boxes else truth.marks
        listed = list(_changes(db, scene_id, marks, target, dict(zip(project.classes, asked.T, strict=True))))
        homes = _homes([outline for _, outline in listed], target, wanted)
        for (change, _), row in zip(listed, homes.tolist(), strict=True):
            if row >= 0 and not kept[row]:
                changes[row].append(change)
            elif change.outline is not None:
                withheld[
                    "in tiles that analysts labelled" if row >= 0 else "in no tile that is imported"
                ] += 1
        spoken = asked.any(axis=1) | np.isin(np.arange(len(kept)), homes)
        # A box teaches nothing, so a pool tile that has one still needs its label.
        boxed = target.areas_under([mark.outline for mark in marks if mark.is_box]) > 0
        asked[boxed & (tiles.roles != "evaluation")] = False

    labels = []
    for row in sorted(np.flatnonzero(spoken & ~kept).tolist(), key=lambda row: row not in changes):
        before, own = current[row], changes.get(row, [])
        classes = [name for name, is_asked in zip(project.classes, asked[row], strict=True) if is_asked]
        if classes:
            answer: Answer = (
                "outlined" if project.kind == "objects" else "changed" if changed[row] else "unchanged"
            )
            classes = list(dict.fromkeys([*(before.classes if before else []), *classes]))
            if (
                own
                or not before
                or (before.source, before.answer, before.classes) != ("import", answer, classes)
            ):
                labels.append(Planned(int(tiles.ids[row]), answer, classes, own))
        elif own:
            labels.append(Planned(int(tiles.ids[row]), "partial", [], own))
    return Plan(labels, _counts(labels, by_id, kept=int((kept & spoken).sum())), withheld)


def _counts(labels: list[Planned], current: dict[int, Any], *, kept: int) -> Counter[str]:
    added = [change for label in labels for change in label.changes if change.outline is not None]
    return Counter(
        labels=sum(label.answer != "partial" for label in labels),
        objects=len(added),
        boxes=sum(change.is_box for change in added),
        removed=sum(len(label.changes) for label in labels) - len(added),
        unfinished=sum(label.answer == "partial" and label.tile_id not in current for label in labels),
        kept=kept,
    )


def _homes(outlines: Sequence[MultiPolygon], target: Target, wanted: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The wanted tile that holds most of each outline, or -1."""
    places, rows, pieces = target.overlaps(outlines)
    order = np.flatnonzero(wanted[rows])
    order = order[np.argsort(-shapely.area(pieces[order]), kind="stable")]
    found, first = np.unique(places[order], return_index=True)
    homes = np.full(len(outlines), -1)
    homes[found] = rows[order[first]]
    return homes


def _changes(
    db: Session, scene_id: int, marks: Sequence[Mark], target: Target, asked: dict[str, NDArray[np.bool_]]
) -> Iterator[tuple[Change, MultiPolygon]]:
    """What analysts changed stays so. An earlier import's object goes if it is redrawn, or denied."""
    columns = (SceneObject.id, SceneObject.revision, SceneObject.class_name, SceneObject.outline)
    stored = select(*columns, SceneObject.is_box, SceneObject.source, SceneObject.removed)
    known = {one.id: one for one in db.execute(stored.filter_by(scene_id=scene_id))}
    wanted = dict(zip(_ids_of(marks), marks, strict=True))
    merged = select(Edit.object_id).join(Label).join(Tile).where(Tile.scene_id == scene_id)
    for object_id in db.scalars(merged.where(Edit.outcome == "merged")):
        if object_id not in known:
            wanted.pop(object_id, None)
    fresh = {
        object_id: mark
        for object_id, mark in wanted.items()
        if object_id not in known or (known[object_id].removed and known[object_id].source == "import")
    }

    earlier = [
        one for one in known.values() if one.source == "import" and not one.removed and one.id not in wanted
    ]
    gone = _denied(earlier, target, asked)
    ids, new = list(fresh), list(fresh.values())
    for old, place in duplicates([one.outline for one in earlier], [mark.outline for mark in new]):
        if earlier[old].class_name == new[place].class_name and not gone[old]:
            if new[place].is_box and not earlier[old].is_box:
                fresh.pop(ids[place], None)
            else:
                gone[old] = True
    for one in (earlier[place] for place in np.flatnonzero(gone)):
        yield Change(one.id, one.revision, one.class_name, None, one.is_box), one.outline
    for object_id, mark in fresh.items():
        based_on = known[object_id].revision if object_id in known else 0
        yield Change(object_id, based_on, mark.class_name, mark.outline, mark.is_box), mark.outline


def _denied(earlier: Sequence[Any], target: Target, asked: dict[str, NDArray[np.bool_]]) -> NDArray[np.bool_]:
    """Which lie mostly in a tile that is now complete for their class."""
    homes = _homes([one.outline for one in earlier], target, np.ones(len(target.tiles), np.bool_))
    pairs = zip(earlier, homes.tolist(), strict=True)
    return np.array(
        [row >= 0 and one.class_name in asked and asked[one.class_name][row] for one, row in pairs], np.bool_
    )


def _ids_of(marks: Sequence[Mark]) -> Iterator[UUID]:
    shapes = shapely.to_wkb(shapely.normalize(np.array([mark.outline for mark in marks], dtype=object)))
    for mark, shape in zip(marks, shapes, strict=True):
        digest = hashlib.sha256(repr((mark.class_name, mark.is_box)).encode() + shape).digest()
        yield UUID(bytes=digest[:16], version=4)
