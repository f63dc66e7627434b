"""The ground that a model and its ancestors learnt from, which can never evaluate it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import shapely
from shapely import MultiPolygon
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.imagery import tiles
from tilewise.imagery.ground import BUFFER
from tilewise.imagery.tables import Scene
from tilewise.models.portable import Ground
from tilewise.models.tables import Model
from tilewise.raster.georeference import from_lonlat
from tilewise.raster.outlines import polygonal
from tilewise.raster.overlap import boxes


def ancestry(db: Session, model: Model) -> Iterator[Model]:
    """The model itself first."""
    yield model
    while model.parent_id:
        yield (model := db.get_one(Model, model.parent_id))


def inherited_tiles(db: Session, *, project_id: int, also: Sequence[Ground] = ()) -> set[int]:
    """The evaluation tiles on or beside ground that a model imported into the project had learnt from.

    They score none of the project's models, since those are compared on the same labels.
    """
    stored = db.scalars(select(Model.inherited_ground).filter_by(project_id=project_id))
    grounds = [*also, *(ground for one in stored for ground in inherited(one))]
    if not grounds:
        return set()
    on_earth = [_shape_of(ground.on_earth) for ground in grounds if ground.on_earth]
    found: set[int] = set()
    for scene in db.scalars(select(Scene).filter_by(project_id=project_id).where(Scene.evaluation_tiles > 0)):
        raster = scene.raster
        known = from_lonlat(on_earth, raster) if raster.georeferenced else []
        known += [
            shapely.transform(_shape_of(ground.in_pixels), partial(np.multiply, raster.width / ground.width))
            for ground in grounds
            if ground.content_hash == scene.content_hash
        ]
        own = tiles.load(db, scene_id=scene.id)
        rows = np.flatnonzero(own.roles == "evaluation")
        near, _ = shapely.STRtree(known).query(boxes(own.windows[rows]), "dwithin", distance=BUFFER - 1)
        found.update(own.ids[rows[near]].tolist())
    return found


def _shape_of(polygons: Sequence[Sequence[Any]]) -> MultiPolygon:
    return polygonal(MultiPolygon([(shell, holes) for shell, *holes in polygons]))


def inherited(stored: dict[str, Any] | None) -> list[Ground]:
    return [Ground.model_validate(ground) for ground in stored["scenes"]] if stored else []
