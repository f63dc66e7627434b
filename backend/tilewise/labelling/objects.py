"""Applying a label's edits to its scene's objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon
from sqlalchemy import ColumnElement, Integer, Select, and_, bindparam, select, union_all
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
_NAMED = (
    select(SceneObject).filter_by(scene_id=bindparam("scene_id")).where(SceneObject.id.in_(bindparam("ids")))
)
_NEARBY = select(SceneObject).where(reaches_into(bindparam("scene_id"), *map(bindparam, _SIDES)))
_NAMED_OR_NEARBY = select(SceneObject).from_statement(union_all(_NAMED, _NEARBY))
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
    if not (label.applied and label.edits):
        return
    found = {one.id: one for one in _concerned(db, scene_id, label.edits)}
    # What one label, or one file, lists as separate objects stays separate.
    named = [found.pop(edit.object_id, None) for edit in label.edits]
    others = [found[id_] for id_ in sorted(found) if not found[id_].source == label.source == "import"]
    index = shapely.STRtree([other.outline for other in others])
    for edit, existing in zip(label.edits, named, strict=True):
        if existing is not None:
            edit.outcome = _change(existing, label=label, edit=edit)
        elif edit.based_on == 0 and edit.outline is not None:
            nearby = [others[place] for place in sorted(index.query(edit.outline))]
            edit.outcome = _add(db, scene_id=scene_id, label=label, edit=edit, nearby=nearby)


def _concerned(db: Session, scene_id: int, edits: Sequence[Edit]) -> Sequence[SceneObject]:
    """The objects that the edits name, and those that a new one may duplicate."""
    new = [edit.outline for edit in edits if edit.based_on == 0 and edit.outline is not None]
    bounds = dict(zip(_SIDES, shapely.total_bounds(new).tolist() if new else [0] * 4, strict=True))
    ids = [edit.object_id for edit in edits]
    return db.scalars(_NAMED_OR_NEARBY, {"scene_id": scene_id, "ids": ids, **bounds}).all()


def _change(existing: SceneObject, *, label: Label, edit: Edit) -> Outcome:
    if existing.revision != edit.based_on or outranks(existing.source, label.source):
        return "conflict"
    existing.class_name = edit.class_name
    _revise(existing, label=label, outline=edit.outline, is_box=edit.is_box)
    return "removed" if edit.outline is None else "changed"


def _add(db: Session, *, scene_id: int, label: Label, edit: Edit, nearby: Sequence[SceneObject]) -> Outcome:
    outline: MultiPolygon = edit.outline
    shares = {
        other: overlap(outline, other.outline) for other in nearby if other.class_name == edit.class_name
    }
    closest = max(shares, key=shares.__getitem__, default=None)
    if closest and shares[closest] > DUPLICATE_OVERLAP:
        edit.merged_into = closest.id
        if not edit.is_box and not outranks(closest.source, label.source):
            # Analysts on two sides of a tile's edge may each have drawn only their part.
            whole = outline if closest.is_box else polygonal(closest.outline.union(outline))
            _revise(closest, label=label, outline=whole, is_box=False)
        return "merged"
    added = SceneObject(scene_id=scene_id, id=edit.object_id, revision=0, class_name=edit.class_name)
    _revise(added, label=label, outline=outline, is_box=edit.is_box)
    db.add(added)
    return "added"


def _revise(target: SceneObject, *, label: Label, outline: MultiPolygon | None, is_box: bool) -> None:
    target.revision += 1
    target.label, target.source, target.removed = label, label.source, outline is None
    if outline is not None:
        target.outline, target.is_box = outline, is_box
        target.left, target.top, target.right, target.bottom = outline.bounds
