"""Adding and removing areas. The caller holds the project's lock."""

from collections.abc import Sequence

import shapely
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.areas.reach import Atlas
from tilewise.areas.schemas import AreaIn
from tilewise.areas.tables import Area
from tilewise.errors import ConflictError, InvalidInputError, TooLargeError
from tilewise.imagery import ground
from tilewise.imagery.tables import Scene
from tilewise.projects.lifecycle import get_owned
from tilewise.projects.tables import Project
from tilewise.raster.georeference import WORLD, to_lonlat
from tilewise.raster.outlines import parse_outline, parse_polygons, polygonal

MAX_AREAS = 5000
MAX_POINTS = 1_000_000
"""In all of a project's areas."""
_EDGE_PIXELS = 512
"""An edge that is straight in a scene bends in longitude and latitude."""


def drawn(db: Session, *, project: Project, request: AreaIn) -> Area:
    """What is drawn on a georeferenced scene holds for that ground on every scene."""
    area = Area(name=request.name, kind=request.kind)
    if request.scene_id is None:
        area.outline = parse_polygons(request.outline)
        if not WORLD.covers(area.outline):
            raise InvalidInputError(
                "The outline is not in longitude and latitude. If it is in pixels, name their scene."
            )
        return area
    scene = get_owned(db, Scene, request.scene_id, project_id=project.id)
    area.outline = parse_outline(request.outline, width=scene.raster.width, height=scene.raster.height)
    if scene.raster.georeferenced:
        area.outline = polygonal(to_lonlat([area.outline.segmentize(_EDGE_PIXELS)], scene.raster)[0])
    else:
        area.scene_id = scene.id
    return area


def add(db: Session, *, project: Project, areas: Sequence[Area]) -> list[Area]:
    """Adding an area again changes nothing."""
    known = {area.name: area for area in db.scalars(select(Area).filter_by(project_id=project.id))}
    new = []
    for area in areas:
        same = known.setdefault(area.name, area)
        if (same.kind, same.scene_id, same.outline) != (area.kind, area.scene_id, area.outline):
            raise ConflictError(f"Another area is named {area.name}. Remove it, or choose another name.")
        if same is area:
            area.project_id = project.id
            new.append(area)
    points = int(shapely.get_num_coordinates([area.outline for area in known.values()]).sum())
    if len(known) > MAX_AREAS or points > MAX_POINTS:
        raise TooLargeError(
            f"That would make {len(known):,} areas of {points:,} points; the limits are {MAX_AREAS:,} and "
            f"{MAX_POINTS:,}. Keep those that the imagery covers, or simplify them."
        )
    db.add_all(new)
    db.flush()
    _settle(db, project, new)
    return [known[area.name] for area in areas]


def remove(db: Session, *, project: Project, area: Area) -> None:
    db.delete(area)
    db.flush()
    _settle(db, project, [area])


def _settle(db: Session, project: Project, changed: Sequence[Area]) -> None:
    """Only the scenes near the change, unless it is of the first or the last area of interest."""
    others = set(db.scalars(select(Area).filter_by(project_id=project.id))) - set(changed)
    moved, rest = Atlas(changed), Atlas(list(others))

    def is_reached(scene: Scene) -> bool:
        place = (scene.raster, scene.id)
        return (moved.limits(*place) and not rest.limits(*place)) or bool(moved.near(*place))

    scenes = select(Scene).filter_by(project_id=project.id).where(Scene.tile_count > 0)
    ground.follow_areas(db, project=project, scenes=filter(is_reached, db.scalars(scenes).all()))
