"""The part of a scene that a project's areas leave to work on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.areas.tables import Area
from tilewise.areas.terms import AreaKind
from tilewise.imagery.tables import Scene
from tilewise.raster.description import SceneDescription
from tilewise.raster.georeference import from_lonlat
from tilewise.raster.outlines import polygonal
from tilewise.raster.overlap import Windows, boxes

_ROUNDING = 0.01
"""In pixels. An area that only borders a tile may overlap it by this much once it has been reprojected."""


@dataclass(frozen=True)
class Placed:
    id: int
    name: str
    kind: AreaKind
    outline: MultiPolygon


@dataclass(frozen=True)
class Reach:
    """In one scene's pixels."""

    areas: Sequence[Placed] = ()
    ground: MultiPolygon | None = None
    """None if nothing limits the scene."""

    def outside(self, windows: Windows) -> NDArray[np.bool_]:
        if self.ground is None:
            return np.zeros(len(windows), np.bool_)
        inner = self.ground.buffer(-_ROUNDING)
        shapely.prepare(inner)
        return np.asarray(~shapely.intersects(inner, boxes(windows)))


def of_scene(db: Session, scene: Scene) -> Reach:
    raster = scene.raster
    own = select(Area).filter_by(
        project_id=scene.project_id, scene_id=None if raster.georeferenced else scene.id
    )
    return within(db.scalars(own.order_by(Area.id)).all(), raster)


def within(areas: Sequence[Area], scene: SceneDescription) -> Reach:
    """An area of interest anywhere on Earth limits every georeferenced scene, even one that it misses."""
    outlines = [area.outline for area in areas]
    outlines = from_lonlat(outlines, scene) if scene.georeferenced else outlines
    placed = [
        Placed(area.id, area.name, area.kind, outline)
        for area, outline in zip(areas, outlines, strict=True)
        if not outline.is_empty
    ]
    limited = any(area.kind == "interest" for area in areas)
    if not (limited or placed):
        return Reach()
    wanted, unwanted = (
        shapely.union_all([one.outline for one in placed if one.kind == kind])
        for kind in ("interest", "exclusion")
    )
    start = wanted if limited else shapely.box(0, 0, scene.width, scene.height)
    return Reach(placed, polygonal(start - unwanted))
