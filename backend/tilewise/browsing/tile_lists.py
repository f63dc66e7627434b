"""A project's tiles, and what is said of one, found without reading the others."""

from itertools import product
from typing import get_args

from sqlalchemy import ColumnElement, Select, select, union_all

from tilewise.browsing.schemas import TileFilter
from tilewise.imagery.tables import Scene, Tile
from tilewise.imagery.terms import TileRole, TileState
from tilewise.labelling.tables import Label
from tilewise.review.tables import Review


def is_in_scene(project_id: int, scene_id: int) -> ColumnElement[bool]:
    """It asks the scene for its project. Were the tiles asked, SQLite would read all the project's."""
    owned = select(Scene.id).filter_by(id=scene_id, project_id=project_id)
    return Tile.scene_id == owned.scalar_subquery()


def of_tile_or_all(
    table: type[Label | Review], *, project_id: int, tile_id: int | None
) -> ColumnElement[bool]:
    """For the same reason, it asks the tile for its project."""
    owned = select(Tile.id).filter_by(id=tile_id, project_id=project_id)
    return table.tile_id == owned.scalar_subquery() if tile_id else table.project_id == project_id


def matching(project_id: int, wanted: TileFilter, *, after: int, count: int) -> Select[Tile]:
    """At least the first `count` with an id above `after`."""
    if wanted.scene_id:
        alike = wanted.model_dump(include={"role", "state"}, exclude_none=True)
        return select(Tile).where(is_in_scene(project_id, wanted.scene_id)).filter_by(**alike)
    # The index holds each role and state in order of id, so the page lies among the first of each.
    later = select(Tile.id).where(Tile.project_id == project_id, Tile.id > after).order_by(Tile.id)
    firsts = (
        later.filter_by(role=role, state=state).limit(count).subquery().select()
        for role, state in product(get_args(TileRole), get_args(TileState))
        if wanted.role in (None, role) and wanted.state in (None, state)
    )
    return select(Tile).where(Tile.id.in_(union_all(*firsts)))
