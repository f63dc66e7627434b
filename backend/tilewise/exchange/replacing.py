"""The edits that bring a scene's objects in line with those in its files."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.exchange.frames import Target
from tilewise.exchange.truth import Mark
from tilewise.imagery.tables import Tile
from tilewise.labelling.batches import Change
from tilewise.labelling.objects import duplicates
from tilewise.labelling.tables import Edit, Label, SceneObject


def homes_of(outlines: Sequence[MultiPolygon], target: Target, wanted: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The wanted tile that holds most of each outline, or -1."""
    places, rows, pieces = target.overlaps(outlines)
    order = np.flatnonzero(wanted[rows])
    order = order[np.argsort(-shapely.area(pieces[order]), kind="stable")]
    found, first = np.unique(places[order], return_index=True)
    homes = np.full(len(outlines), -1)
    homes[found] = rows[order[first]]
    return homes


def object_changes(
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
    homes = homes_of([one.outline for one in earlier], target, np.ones(len(target.tiles), np.bool_))
    pairs = zip(earlier, homes.tolist(), strict=True)
    return np.array(
        [row >= 0 and one.class_name in asked and asked[one.class_name][row] for one, row in pairs], np.bool_
    )


def _ids_of(marks: Sequence[Mark]) -> Iterator[UUID]:
    shapes = shapely.to_wkb(shapely.normalize(np.array([mark.outline for mark in marks], dtype=object)))
    for mark, shape in zip(marks, shapes, strict=True):
        digest = hashlib.sha256(repr((mark.class_name, mark.is_box)).encode() + shape).digest()
        yield UUID(bytes=digest[:16], version=4)
