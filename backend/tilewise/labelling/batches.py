"""Storing thousands of imported objects in a few statements."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np
import shapely
from shapely import MultiPolygon
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from tilewise.labelling.objects import duplicates
from tilewise.labelling.tables import Edit, Label, SceneObject

_IDS_AT_ONCE = 10_000


class Change(NamedTuple):
    """An edit that is not stored yet."""

    object_id: UUID
    based_on: int
    class_name: str
    outline: MultiPolygon | None
    is_box: bool


class ImportedBatch:
    """Takes the plain changes: new objects that duplicate nobody's. The rest go as a label's own edits."""

    def __init__(self, db: Session, scene_id: int, changes: Sequence[Change]) -> None:
        self._db, self._scene_id = db, scene_id
        self._added: list[tuple[Label, Change]] = []
        own, ids = select(SceneObject).filter_by(scene_id=scene_id), [change.object_id for change in changes]
        # While these are held, the session finds each without a query.
        self._existing = {
            one.id: one
            for start in range(0, len(ids), _IDS_AT_ONCE)
            for one in db.scalars(own.where(SceneObject.id.in_(ids[start : start + _IDS_AT_ONCE])))
        }
        new = [one for one in changes if one.outline is not None and one.object_id not in self._existing]
        others = own.with_only_columns(SceneObject.outline).where(SceneObject.source != "import")
        drawn = db.scalars(others.where(~SceneObject.removed)).all() if new else []
        doubled = {place for place, _ in duplicates([change.outline for change in new], drawn)}
        self._plain = {change.object_id for place, change in enumerate(new) if place not in doubled}

    def is_plain(self, change: Change) -> bool:
        return change.object_id in self._plain

    def add(self, label: Label, changes: Sequence[Change]) -> None:
        self._added += [(label, change) for change in changes if self.is_plain(change)]

    def store(self) -> None:
        self._db.flush()
        edits, objects = [], []
        bounds = shapely.bounds(np.array([change.outline for _, change in self._added], dtype=object))
        for (label, change), sides in zip(self._added, bounds.tolist(), strict=True):
            shared = {"label_id": label.id, "class_name": change.class_name, "outline": change.outline}
            shared["is_box"] = change.is_box
            applied = label.applied
            edits.append(
                shared | {"object_id": change.object_id, "outcome": "added" if applied else "conflict"}
            )
            if applied:
                objects.append(
                    shared
                    | dict(zip(("left", "top", "right", "bottom"), sides, strict=True), id=change.object_id)
                )
        if edits:
            self._db.connection().execute(insert(Edit).values(based_on=0), edits)
        if objects:
            new = insert(SceneObject).values(
                scene_id=self._scene_id, revision=1, removed=False, source="import"
            )
            self._db.connection().execute(new, objects)
