"""A whole scene at a glance."""

from collections.abc import Sequence
from math import isnan

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.areas import reach
from tilewise.areas.schemas import AreaOnScene
from tilewise.browsing.schemas import SceneMap, TileColumns
from tilewise.files import FileStore
from tilewise.imagery import pictures
from tilewise.imagery.tables import Scene, Tile
from tilewise.labelling import objects
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.schemas import ObjectOut
from tilewise.labelling.tables import Label
from tilewise.models.scans import latest_uncertainty
from tilewise.projects.tables import Project
from tilewise.review import blinds

_COLUMNS = (Tile.id, Tile.x, Tile.y, Tile.width, Tile.height, Tile.role, Tile.state, Label.answer)


def scene_map(
    db: Session, files: FileStore, *, project: Project, scene: Scene, blind_for: int | None
) -> SceneMap:
    view = pictures.view(scene)
    hidden = blinds.hidden_tiles(db, project=project, user_id=blind_for, among=Tile.scene_id == scene.id)
    drawn = blinds.visible(db.scalars(objects.in_scene(scene.id)).all(), hidden)
    shown = IS_CURRENT & Tile.id.not_in([tile.id for tile in hidden])
    tiles = select(*_COLUMNS).outerjoin(Label, shown).where(Tile.scene_id == scene.id).order_by(Tile.id)
    rows = db.connection().execute(tiles)
    columns = dict(zip(rows.keys(), zip(*rows, strict=True), strict=True))
    return SceneMap(
        scene=view,
        tiles=TileColumns.model_validate(
            columns | {"uncertainty": _uncertainty(db, files, project, columns["id"])}
        ),
        objects=[ObjectOut.model_validate(one) for one in drawn],
        areas=[AreaOnScene.model_validate(area) for area in reach.of_scene(db, scene).areas],
    )


def _uncertainty(db: Session, files: FileStore, project: Project, ids: Sequence[int]) -> list[float | None]:
    uncertainty = latest_uncertainty(db, files, project=project, ids=np.array(ids, np.int64))
    return [None if isnan(value) else float(f"{value:.3g}") for value in uncertainty.tolist()]
