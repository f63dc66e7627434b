"""More like this."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError
from tilewise.files import FileStore
from tilewise.imagery.tables import Tile
from tilewise.models.scans import Piece, ScanStore
from tilewise.projects.tables import Project
from tilewise.rounds.queue import needs_label

CHECKED_AT_ONCE = 500


class NotScannedError(ConflictError):
    pass


def similar_tiles(db: Session, files: FileStore, *, tile: Tile, count: int) -> list[Tile]:
    if tile.role == "outside":
        raise ConflictError("This tile lies outside the project's areas, so it has not been scanned.")
    store = ScanStore(files, project_id=tile.project_id)
    pieces, wanted = _widest_scan_with(store, tile)
    ids, distances = [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
    for stored in filter(None, (store.read(piece, ["embedding"]) for piece in pieces)):
        apart = stored["embedding"] - wanted
        ids.append(stored["ids"])
        distances.append(np.einsum("ij,ij->i", apart, apart))
    nearest = np.concatenate(ids)[np.argsort(np.concatenate(distances))]

    alike: dict[int, Tile] = {}
    for start in range(0, len(nearest), CHECKED_AT_ONCE):
        near = nearest[start : start + CHECKED_AT_ONCE].tolist()
        open_tiles = select(Tile).where(Tile.id.in_(near), Tile.id != tile.id, needs_label(tile.project_id))
        found = {other.id: other for other in db.scalars(open_tiles)}
        alike |= {tile_id: found[tile_id] for tile_id in near if tile_id in found}
        if len(alike) >= count:
            break
    return list(alike.values())[:count]


def hasten(project: Project, *, tile: Tile) -> None:
    """A ranking scans the labelled pool tiles before any others."""
    project.ranking_stale = project.ranking_stale or (tile.role, tile.state) == ("pool", "labelled")


def _widest_scan_with(store: ScanStore, tile: Tile) -> tuple[Sequence[Piece], NDArray[np.float32]]:
    """Its pieces, and the tile's embedding there. While a new model scans, that may be the one before."""
    by_weights = defaultdict(list)
    for piece in store.pieces():
        by_weights[piece.weights].append(piece)
    for pieces in sorted(by_weights.values(), key=lambda own: -sum(piece.tiles for piece in own)):
        around = (piece for piece in pieces if piece.first_id <= tile.id <= piece.last_id)
        for stored in filter(None, (store.read(piece, ["embedding"]) for piece in around)):
            if len(rows := np.flatnonzero(stored["ids"] == tile.id)):
                return pieces, stored["embedding"][rows[0]].astype(np.float32)
    way_out = "Ask again in a few seconds."
    if tile.state != "labelled":
        way_out = "Label it, so that it is scanned next, then come back to it and ask again."
    raise NotScannedError(f"This tile has not been scanned yet. {way_out} Scans run while a round is open.")
