"""Scans in the file store, as pieces: each holds what one model made of some tiles."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save
from sqlalchemy.orm import Session

from tilewise.files import FileStore, new_key
from tilewise.models.registry import live_model
from tilewise.models.tables import Model
from tilewise.projects.tables import Project

Arrays = dict[str, NDArray[Any]]
Ids = NDArray[np.int64]

NEVER, FRESH = -1, 2**31 - 1
_SUFFIX = ".scan"


class Weights(NamedTuple):
    number: int
    """The model's; 0 for a network that this project has not trained."""
    key: str
    network: str
    """A digest of its name."""

    @classmethod
    def of(cls, project: Project, model: Model | None) -> "Weights":
        network = hashlib.sha256((model or project).network.encode()).hexdigest()[:8]
        return cls(model.number, model.key, network) if model else cls(0, "untrained", network)


class Piece(NamedTuple):
    """All of this is in the file's name, so that a reader opens only what it needs."""

    key: str
    weights: Weights
    first_id: int
    last_id: int
    tiles: int


class ScanStore:
    def __init__(self, files: FileStore, *, project_id: int) -> None:
        self._files = files
        self._folder = f"projects/{project_id}/scans"

    def pieces(self) -> list[Piece]:
        keys = sorted(file.key for file in self._files.under(self._folder) if file.key.endswith(_SUFFIX))
        named = ((key, *key.rpartition("/")[2].split("-")) for key in keys)
        return [
            Piece(key, Weights(int(number), weights, network), int(first), int(last), int(tiles))
            for key, number, weights, network, first, last, tiles, _ in named
        ]

    def write(self, weights: Weights, ids: Ids, arrays: Mapping[str, NDArray[Any]]) -> None:
        name = "-".join(map(str, [*weights, ids.min(), ids.max(), len(ids), new_key()[:8]]))
        named = {name: np.ascontiguousarray(array) for name, array in {**arrays, "ids": ids}.items()}
        with self._files.writing(f"{self._folder}/{name}{_SUFFIX}") as partial:
            partial.write_bytes(save(named))

    def read(self, piece: Piece, names: Sequence[str]) -> Arrays | None:
        """With the tiles' `ids`. None if a ranking has just deleted the piece."""
        with suppress(FileNotFoundError), safe_open(self._files.path(piece.key), "numpy") as file:
            return {name: file.get_tensor(name) for name in ("ids", *names)}
        return None

    def delete(self, piece: Piece) -> None:
        self._files.delete(piece.key)


class LatestScans:
    """The latest that any model of the live network made of some tiles, and the live model's embeddings."""

    def __init__(self, store: ScanStore, ids: Ids, *, live: Weights, into: Arrays) -> None:
        """Fills the arrays of `into`, which have a row for each id."""
        self.scanned_by = np.full(len(ids), NEVER, np.int32)
        """A model's number, but `FRESH` for the live one, and `NEVER` for none."""
        self._store, self._live, self._arrays = store, live, into
        self._order = np.argsort(ids, kind="stable")
        self._ids = ids[self._order]
        self._pieces: dict[Piece, int] = {}
        self._source = np.full(len(ids), -1, np.int32)
        self.refresh()

    def refresh(self) -> None:
        """Takes in the pieces that have been stored since the last time."""
        for piece in self._store.pieces():
            if piece not in self._pieces:
                self._pieces[piece] = len(self._pieces)
                first, end = self._ids.searchsorted([piece.first_id, piece.last_id + 1])
                if first < end and piece.weights.network == self._live.network:
                    self._take(piece)

    def delete_outdated(self) -> None:
        """Other models' pieces that are the latest word on none of these tiles."""
        in_use = set(np.unique(self._source).tolist())
        for piece, index in self._pieces.items():
            if piece.weights != self._live and index not in in_use:
                self._store.delete(piece)

    def _take(self, piece: Piece) -> None:
        turn = FRESH if piece.weights == self._live else piece.weights.number
        names = [name for name in self._arrays if turn == FRESH or name != "embedding"]
        if (stored := self._store.read(piece, names)) is None:
            return
        places = self._ids.searchsorted(stored["ids"]).clip(max=len(self._ids) - 1)
        taken = (self._ids[places] == stored["ids"]) & (self.scanned_by[self._order[places]] < turn)
        rows = self._order[places[taken]]
        self.scanned_by[rows], self._source[rows] = turn, self._pieces[piece]
        for name in names:
            self._arrays[name][rows] = stored[name][taken]


def latest_uncertainty(db: Session, files: FileStore, *, project: Project, ids: Ids) -> NDArray[np.float32]:
    """NaN for a tile that no trained model has scanned."""
    live = Weights.of(project, live_model(db, project_id=project.id))
    uncertainty = np.zeros(len(ids), np.float32)
    store = ScanStore(files, project_id=project.id)
    scanned_by = LatestScans(store, ids, live=live, into={"uncertainty": uncertainty}).scanned_by
    uncertainty[np.where(scanned_by == FRESH, live.number, scanned_by) < 1] = np.nan
    return uncertainty
