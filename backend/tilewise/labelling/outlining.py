"""Asking analysts to finish what imports began: boxes to outline, and tiles that may hold more."""

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError
from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene
from tilewise.labelling.objects import reached
from tilewise.labelling.schemas import OutliningIn, OutliningOut
from tilewise.labelling.tables import SceneObject
from tilewise.projects.tables import Project
from tilewise.rounds import queue

BOX_REASON = "It holds imported boxes, which train the model only once they are outlined."
INCOMPLETE_REASON = "It holds imported objects, and may hold others that the import missed."


def request(db: Session, *, project: Project, request: OutliningIn) -> OutliningOut:
    """Puts those unlabelled pool tiles ahead of the ranking, the fullest first. They spend the budget."""
    sides = (SceneObject.left, SceneObject.top, SceneObject.right, SceneObject.bottom)
    imported = select(*sides, SceneObject.is_box).filter_by(source="import", removed=False)
    imported = imported.where(SceneObject.is_box) if request.only_boxes else imported
    with_objects = select(Scene.id).filter_by(project_id=project.id)
    found: list[tuple[int, int, str]] = []
    for scene_id in db.scalars(with_objects.where(imported.filter_by(scene_id=Scene.id).exists())).all():
        stored = tiles.load(db, scene_id=scene_id)
        drawn = db.execute(imported.filter_by(scene_id=scene_id)).all()
        places, rows = reached(drawn, stored.windows)
        is_box = np.array([one.is_box for one in drawn])[places]
        held, boxed = (np.bincount(own, minlength=len(stored.ids)) for own in (rows, rows[is_box]))
        for row in np.flatnonzero((held > 0) & (stored.roles == "pool") & (stored.states == "unlabelled")):
            found.append((-held[row], int(stored.ids[row]), BOX_REASON if boxed[row] else INCOMPLETE_REASON))
    if not found:
        raise ConflictError(
            f"No unlabelled pool tile holds an imported {'box' if request.only_boxes else 'object'}. "
            "Held-out tiles are queued as an evaluation sample."
        )
    queue.put_first(db, project_id=project.id, tiles=[(tile_id, why) for _, tile_id, why in sorted(found)])
    return OutliningOut(tiles=len(found), budget_left=max(0, project.budget - project.spent))
