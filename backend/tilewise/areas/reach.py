"""The part of a scene that a project's areas leave to work on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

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
from tilewise.raster.georeference import from_lonlat, near_scene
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
        # A point is far cheaper than a box, and answers for most windows that are inside.
        outside = ~shapely.intersects_xy(inner, *(windows[:, :2] + windows[:, 2:] / 2).T)
        if not inner.is_empty:
            outside[outside] = ~shapely.intersects(inner, boxes(windows[outside]))
        return np.asarray(outside)


class Atlas:
    """Areas, indexed so that each of many scenes meets only those near it."""

    def __init__(self, areas: Sequence[Area]) -> None:
        # Those on Earth are under None.
        self._by_scene: defaultdict[int | None, list[Area]] = defaultdict(list)
        for area in areas:
            self._by_scene[area.scene_id].append(area)
        self._on_earth = shapely.STRtree([area.outline for area in self._by_scene[None]])
        self._limited = {area.scene_id for area in areas if area.kind == "interest"}

    @classmethod
    def of_project(cls, db: Session, project_id: int) -> Self:
        return cls(db.scalars(select(Area).filter_by(project_id=project_id).order_by(Area.id)).all())

    def reach(self, scene: SceneDescription, scene_id: int | None = None) -> Reach:
        return _laid_on(self.near(scene, scene_id), scene, limited=self.limits(scene, scene_id))

    def near(self, scene: SceneDescription, scene_id: int | None) -> list[Area]:
        if not scene.georeferenced:
            return self._by_scene[scene_id]
        on_earth = self._by_scene[None]
        return [on_earth[place] for place in near_scene(self._on_earth, scene)] if on_earth else []

    def limits(self, scene: SceneDescription, scene_id: int | None) -> bool:
        """An area of interest anywhere on Earth limits every georeferenced scene, even one that it misses."""
        return (None if scene.georeferenced else scene_id) in self._limited


def of_scene(db: Session, scene: Scene) -> Reach:
    """For one scene. Many share an `Atlas`."""
    return Atlas.of_project(db, scene.project_id).reach(scene.raster, scene.id)


def _laid_on(areas: Sequence[Area], scene: SceneDescription, *, limited: bool) -> Reach:
    outlines = [area.outline for area in areas]
    outlines = from_lonlat(outlines, scene) if scene.georeferenced else outlines
    placed = [
        Placed(area.id, area.name, area.kind, outline)
        for area, outline in zip(areas, outlines, strict=True)
        if not outline.is_empty
    ]
    if not (limited or placed):
        return Reach()
    wanted, unwanted = (
        shapely.union_all([one.outline for one in placed if one.kind == kind])
        for kind in ("interest", "exclusion")
    )
    start = wanted if limited else shapely.box(0, 0, scene.width, scene.height)
    return Reach(placed, polygonal(start - unwanted))
