"""Tiles in bulk, as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import String, func, select, text, update
from sqlalchemy.orm import Session

from tilewise.database import insert_many
from tilewise.imagery.tables import Scene, Tile
from tilewise.raster.tiling import TileGrid

ROWS_AT_ONCE = 20_000

Roles = NDArray[Any]

_SHARED = {
    "scene_id": np.int64,
    "width": np.int64,
    "height": np.int64,
    "coverage": np.float32,
    "role": object,
    "state": object,
    "trained_on": np.bool_,
}
_OWN = ("id", "x", "y")
_GROUP = np.dtype([*_SHARED.items(), ("count", np.int64), *((name, object) for name in _OWN)])


@dataclass(frozen=True)
class TileArrays:
    """All the tiles of some scenes. Those of one go row by row, which is also by rising id."""

    ids: NDArray[np.int64]
    windows: NDArray[np.int64]
    coverage: NDArray[np.float32]
    roles: Roles
    states: NDArray[Any]
    trained_on: NDArray[np.bool_]


def load(db: Session, *, scene_id: int) -> TileArrays:
    return load_each(db, scene_ids=[scene_id])[0]


def load_each(db: Session, *, scene_ids: Sequence[int]) -> list[TileArrays]:
    """In the order of the ids.

    A row for each tile would take most of the time, so tiles that are alike come as one, with lists as text.
    """
    shared = [Tile.__table__.c[name] for name in _SHARED]
    lists = (func.aggregate_strings(Tile.__table__.c[name].cast(String), " ") for name in _OWN)
    alike = select(*shared, func.count(), *lists).group_by(*shared)
    found = (
        db.connection().execute(alike.where(Tile.scene_id.in_(scene_ids[part])))
        for part in _parts(len(scene_ids))
    )
    homes, every = _unfold(np.fromiter(map(tuple, chain.from_iterable(found)), _GROUP))
    starts, ends = (np.searchsorted(homes, scene_ids, side) for side in ("left", "right"))
    return [
        TileArrays(*(column[start:end] for column in vars(every).values()))
        for start, end in zip(starts, ends, strict=True)
    ]


def join(parts: Sequence[TileArrays]) -> TileArrays:
    parts = parts or [_unfold(np.zeros(0, _GROUP))[1]]
    return TileArrays(
        *(np.concatenate(column) for column in zip(*(vars(part).values() for part in parts), strict=True))
    )


def _unfold(groups: NDArray[np.void]) -> tuple[NDArray[np.int64], TileArrays]:
    """The tiles, by scene and then by id, after the id of each one's scene."""
    ids, x, y = (np.fromstring(" ".join(groups[name]), np.int64, sep=" ") for name in _OWN)
    group_of = np.repeat(np.arange(len(groups)), groups["count"])
    order = np.lexsort([ids, groups["scene_id"][group_of]])
    homes, width, height, *rest = (groups[name][group_of[order]] for name in _SHARED)
    return homes, TileArrays(ids[order], np.column_stack([x[order], y[order], width, height]), *rest)


def create(db: Session, *, scene: Scene, grid: TileGrid, roles: Roles) -> None:
    names = "project_id", "scene_id", "x", "y", "width", "height", "coverage", "role"
    for part in _parts(len(roles)):
        own = *grid.windows[part].T.tolist(), grid.coverage[part].tolist(), roles[part].tolist()
        insert_many(db, Tile.__tablename__, names, zip(repeat(scene.project_id), repeat(scene.id), *own))
    if len(roles) >= ROWS_AT_ONCE and db.get_bind().dialect.name == "postgresql":
        # Or, until autovacuum comes by, each label would follow plans that were made for a small table.
        db.execute(text("ANALYZE (SKIP_LOCKED) tiles (project_id, scene_id, role, state)"))
    count_roles(scene, roles)


def count_roles(scene: Scene, roles: Roles) -> None:
    scene.tile_count = len(roles)
    scene.pool_tiles, scene.evaluation_tiles = (int((roles == role).sum()) for role in ("pool", "evaluation"))
    scene.outside_tiles = int((roles == "outside").sum())


def set_values(db: Session, ids: Sequence[int], **values: Any) -> None:
    for part in _parts(len(ids)):
        db.execute(update(Tile).where(Tile.id.in_(ids[part])).values(**values))


def _parts(length: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_AT_ONCE) for start in range(0, length, ROWS_AT_ONCE))
