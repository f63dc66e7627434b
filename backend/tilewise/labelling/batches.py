"""Storing thousands of imported objects in a few statements."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import shapely
from shapely import MultiPolygon
from sqlalchemy import LargeBinary, Select, bindparam, insert, select, update
from sqlalchemy.orm import Session

from tilewise.imagery.tiles import ROWS_AT_ONCE
from tilewise.labelling.objects import duplicates
from tilewise.labelling.tables import Edit, Label, SceneObject

_SIDES = ("left", "top", "right", "bottom")


class Change(NamedTuple):
    """An edit that is not stored yet."""

    object_id: UUID
    based_on: int
    class_name: str
    outline: MultiPolygon | None
    is_box: bool


class ImportedBatch:
    """Takes the plain changes: new objects that duplicate nobody's, and removals of what an import left.

    The rest go as a label's own edits.
    """

    def __init__(self, db: Session, scene_id: int, changes: Sequence[Change]) -> None:
        self._db, self._scene_id = db, scene_id
        self._taken: list[tuple[Label, Change]] = []
        own = select(SceneObject).filter_by(scene_id=scene_id)
        standing = own.with_only_columns(SceneObject.id, SceneObject.revision, SceneObject.source)
        existing = {
            one.id: (one.revision, one.source)
            for one in self._among(standing, [one.object_id for one in changes])
        }
        new = [one for one in changes if one.outline is not None and one.object_id not in existing]
        others = own.with_only_columns(SceneObject.outline).where(SceneObject.source != "import")
        drawn = db.scalars(others.where(~SceneObject.removed)).all() if new else []
        doubled = {place for place, _ in duplicates([change.outline for change in new], drawn)}
        self._plain = {change.object_id for place, change in enumerate(new) if place not in doubled} | {
            change.object_id
            for change in changes
            if change.outline is None and existing.get(change.object_id) == (change.based_on, "import")
        }
        # While these are held, the session finds each without a query.
        self._held = self._among(own, list(existing.keys() - self._plain))

    def _among(self, objects: Select[*tuple[Any, ...]], ids: Sequence[UUID]) -> list[Any]:
        parts = (ids[start : start + ROWS_AT_ONCE] for start in range(0, len(ids), ROWS_AT_ONCE))
        return [row for part in parts for row in self._db.execute(objects.where(SceneObject.id.in_(part)))]

    def is_plain(self, change: Change) -> bool:
        return change.object_id in self._plain

    def add(self, label: Label, changes: Sequence[Change]) -> None:
        self._taken += [(label, change) for change in changes if self.is_plain(change)]

    def store(self) -> None:
        self._db.flush()
        edits, added, removed = [], [], []
        outlines = np.array([change.outline for _, change in self._taken], dtype=object)
        stored = zip(self._taken, shapely.to_wkb(outlines), shapely.bounds(outlines).tolist(), strict=True)
        for (label, change), wkb, sides in stored:
            shared = {
                "label_id": label.id,
                "class_name": change.class_name,
                "wkb": wkb,
                "is_box": change.is_box,
            }
            outcome = "conflict" if not label.applied else "added" if wkb else "removed"
            edits.append(
                shared
                | {
                    "object_id": change.object_id,
                    "based_on": change.based_on if not wkb else 0,
                    "outcome": outcome,
                }
            )
            if outcome == "added":
                added.append(shared | dict(zip(_SIDES, sides, strict=True), id=change.object_id))
            elif outcome == "removed":
                removed.append({"label_id": label.id, "gone": change.object_id})
        outline, own = bindparam("wkb", type_=LargeBinary), {"scene_id": self._scene_id}
        removal = update(SceneObject).filter_by(**own, id=bindparam("gone"))
        for statement, rows in (
            (insert(Edit).values(outline=outline), edits),
            (
                insert(SceneObject).values(
                    **own, outline=outline, revision=1, removed=False, source="import"
                ),
                added,
            ),
            (removal.values(removed=True, revision=SceneObject.revision + 1), removed),
        ):
            if rows:
                self._db.connection().execute(statement, rows)
