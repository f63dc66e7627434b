"""Tiles in bulk, as arrays."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Scene, Tile
from tilewise.raster.tiling import TileGrid

ROWS_AT_ONCE = 20_000

Roles = NDArray[Any]

_RECORD = np.dtype(
    [
        ("id", np.int64),
        *((name, np.int64) for name in ("x", "y", "width", "height")),
        ("coverage", np.float32),
        ("role", object),
        ("state", object),
        ("trained_on", np.bool_),
    ]
)


@dataclass(frozen=True)
class TileArrays:
    """All the tiles of some scenes. Those of one go row by row, which is also by rising id."""

    ids: NDArray[np.int64]
    windows: NDArray[np.int64]
    coverage: NDArray[np.float32]
    roles: Roles
    states: NDArray[Any]
    trained_on: NDArray[np.bool_]

    @classmethod
    def of(cls, records: NDArray[np.void]) -> Self:
        windows = np.column_stack([records[name] for name in ("x", "y", "width", "height")])
        return cls(
            records["id"], windows, *(records[name] for name in ("coverage", "role", "state", "trained_on"))
        )


def load(db: Session, *, scene_id: int) -> TileArrays:
    columns = select(*(Tile.__table__.c[name] for name in _RECORD.names or ()))
    rows = db.connection().execute(columns.where(Tile.scene_id == scene_id).order_by(Tile.id))
    return TileArrays.of(np.fromiter(map(tuple, rows), _RECORD))


def join(parts: Sequence[TileArrays]) -> TileArrays:
    parts = parts or [TileArrays.of(np.zeros(0, _RECORD))]
    return TileArrays(
        *(np.concatenate(column) for column in zip(*(vars(part).values() for part in parts), strict=True))
    )


def create(db: Session, *, scene: Scene, grid: TileGrid, roles: Roles) -> None:
    statement = insert(Tile).values(project_id=scene.project_id, scene_id=scene.id)
    for part in _parts(len(roles)):
        rows = zip(
            grid.windows[part].tolist(), grid.coverage[part].tolist(), roles[part].tolist(), strict=True
        )
        db.connection().execute(
            statement,
            [
                {"x": x, "y": y, "width": width, "height": height, "coverage": coverage, "role": role}
                for (x, y, width, height), coverage, role in rows
            ],
        )
    count_roles(scene, roles)


def count_roles(scene: Scene, roles: Roles) -> None:
    scene.tile_count = len(roles)
    scene.pool_tiles, scene.evaluation_tiles = (int((roles == role).sum()) for role in ("pool", "evaluation"))
    outside = np.flatnonzero(roles == "outside")
    scene.outside_tiles = len(outside)
    scene.outside_hash = hashlib.sha256(outside.tobytes()).hexdigest()[:16] if len(outside) else ""


def set_values(db: Session, ids: Sequence[int], **values: Any) -> None:
    for part in _parts(len(ids)):
        db.execute(update(Tile).where(Tile.id.in_(ids[part])).values(**values))


def _parts(length: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_AT_ONCE) for start in range(0, length, ROWS_AT_ONCE))
