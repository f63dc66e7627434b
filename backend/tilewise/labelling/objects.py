"""Applying a label's edits to its scene's objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon
from sqlalchemy import ColumnElement, Integer, Select, and_, bindparam, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Tile
from tilewise.labelling.precedence import outranks
from tilewise.labelling.tables import Edit, Label, SceneObject
from tilewise.labelling.terms import Outcome
from tilewise.raster.outlines import polygonal
from tilewise.raster.overlap import Windows, boxes

DUPLICATE_OVERLAP = 0.5
"""Two outlines are of one object when more than this share of the smaller lies in the other."""
MOST_CROSSINGS = 200_000
"""Outlines that may cross more often stay apart: comparing them would hold the project's lock for minutes."""


def in_scene(scene_id: int) -> Select[SceneObject]:
    return select(SceneObject).filter_by(scene_id=scene_id, removed=False).order_by(SceneObject.id)


def reaches_into(scene_id: Any, left: Any, top: Any, right: Any, bottom: Any) -> ColumnElement[bool]:
    """By its bounding box. Takes numbers or columns."""
    across = and_(SceneObject.right > left, SceneObject.left < right)
    down = and_(SceneObject.bottom > top, SceneObject.top < bottom)
    return and_(SceneObject.scene_id == scene_id, ~SceneObject.removed, across, down)


_SIDES, _MARGIN = ("left", "top", "right", "bottom"), bindparam("margin", type_=Integer)
_NEARBY = (
    select(SceneObject)
    .filter_by(class_name=bindparam("class_name"))
    .where(reaches_into(bindparam("scene_id"), *map(bindparam, _SIDES)))
    .order_by(SceneObject.id)
)
_WIDENED = Tile.x - _MARGIN, Tile.y - _MARGIN, Tile.x + Tile.width + _MARGIN, Tile.y + Tile.height + _MARGIN
_AROUND = (
    select(Tile.id, SceneObject)
    .join_from(Tile, SceneObject, reaches_into(Tile.scene_id, *_WIDENED))
    .where(Tile.id.in_(bindparam("tile_ids")))
    .order_by(SceneObject.id)
)


def reached(drawn: Sequence[Any], windows: Windows) -> NDArray[np.intp]:
    """(2, pairs): the places of objects, and of the windows that their bounding boxes reach into."""
    bounds = np.array([(one.left, one.top, one.right, one.bottom) for one in drawn]).reshape(-1, 4)
    # A little inside, so that an object which ends at a window's edge is not in the next.
    inner = shapely.box(*(bounds + np.array([1, 1, -1, -1]) * 1e-6).T)
    return np.asarray(shapely.STRtree(boxes(windows)).query(inner))


def overlap(first: MultiPolygon, second: MultiPolygon) -> float:
    """The share of the smaller that lies in the other."""
    if _most_crossings(first, second) > MOST_CROSSINGS:
        return 0
    return float(first.intersection(second).area / min(first.area, second.area))


def _most_crossings(first: MultiPolygon, second: MultiPolygon) -> int:
    """The pairs of edges whose spans overlap, along the axis that has fewer."""
    ours, theirs = (shapely.get_coordinates(outline).T for outline in (first, second))
    counts = []
    for own, other in zip(ours, theirs, strict=True):
        starts, ends = np.sort(np.sort([other[:-1], other[1:]], axis=0))
        low, high = np.sort([own[:-1], own[1:]], axis=0)
        counts.append(int((np.searchsorted(starts, high, "right") - np.searchsorted(ends, low)).sum()))
    return min(counts)


def duplicates(first: Sequence[MultiPolygon], second: Sequence[MultiPolygon]) -> list[tuple[int, int]]:
    """The places, one in each list, of outlines that are of one object."""
    ours, theirs = np.array(first, dtype=object), np.array(second, dtype=object)
    pairs = shapely.STRtree(theirs).query(ours)
    ours, theirs = ours[pairs[0]], theirs[pairs[1]]
    shares = shapely.area(shapely.intersection(ours, theirs)) / np.minimum(*shapely.area([ours, theirs]))
    return [(one, other) for one, other in pairs.T[shares > DUPLICATE_OVERLAP].tolist()]


def around(db: Session, *, tile: Tile, margin: int) -> list[SceneObject]:
    return around_each(db, tiles=[tile], margin=margin)[tile.id]


def around_each(db: Session, *, tiles: Sequence[Tile], margin: int) -> dict[int, list[SceneObject]]:
    """By tile id."""
    found: dict[int, list[SceneObject]] = {tile.id: [] for tile in tiles}
    for tile_id, one in db.execute(_AROUND, {"tile_ids": list(found), "margin": margin}):
        found[tile_id].append(one)
    return found


def apply_edits(db: Session, *, scene_id: int, label: Label) -> None:
    """An edit of an object that changed after it was shown is kept as a conflict; the others still apply."""
    for edit in label.edits:
        edit.outcome = "conflict"
    added: list[SceneObject] = []
    for edit in label.edits if label.applied else []:
        edit.outcome = _apply(db, scene_id=scene_id, label=label, edit=edit)
        if edit.outcome == "added":
            added.append(
                SceneObject(scene_id=scene_id, id=edit.object_id, revision=0, class_name=edit.class_name)
            )
            _revise(added[-1], label=label, outline=edit.outline, is_box=edit.is_box)
    db.add_all(added)


def _apply(db: Session, *, scene_id: int, label: Label, edit: Edit) -> Outcome:
    """Leaves a new object to the caller, so that a label's are inserted together."""
    existing = db.get(SceneObject, (scene_id, edit.object_id))
    if existing is not None:
        if existing.revision != edit.based_on or outranks(existing.source, label.source):
            return "conflict"
        existing.class_name = edit.class_name
        _revise(existing, label=label, outline=edit.outline, is_box=edit.is_box)
        return "removed" if edit.outline is None else "changed"
    if edit.based_on != 0 or edit.outline is None:
        return "conflict"
    if duplicate := _find_duplicate(db, scene_id=scene_id, label=label, edit=edit):
        edit.merged_into = duplicate.id
        if not edit.is_box and not outranks(duplicate.source, label.source):
            # Analysts on two sides of a tile's edge may each have drawn only their part.
            whole = edit.outline if duplicate.is_box else polygonal(duplicate.outline.union(edit.outline))
            _revise(duplicate, label=label, outline=whole, is_box=False)
        return "merged"
    return "added"


def _find_duplicate(db: Session, *, scene_id: int, label: Label, edit: Edit) -> SceneObject | None:
    outline: MultiPolygon = edit.outline
    place = dict(zip(_SIDES, outline.bounds, strict=True), scene_id=scene_id, class_name=edit.class_name)
    # What one label, or one file, lists as separate objects stays separate.
    listed = {other.object_id for other in label.edits}
    nearby = [
        other
        for other in db.scalars(_NEARBY, place)
        if other.id not in listed and not other.source == label.source == "import"
    ]
    closest = max(nearby, key=lambda other: overlap(outline, other.outline), default=None)
    return closest if closest and overlap(outline, closest.outline) > DUPLICATE_OVERLAP else None


def _revise(target: SceneObject, *, label: Label, outline: MultiPolygon | None, is_box: bool) -> None:
    target.revision += 1
    target.label, target.source, target.removed = label, label.source, outline is None
    if outline is not None:
        target.outline, target.is_box = outline, is_box
        target.left, target.top, target.right, target.bottom = outline.bounds
