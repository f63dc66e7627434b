"""Which files answer for which tiles, so that an import that was not complete after all can be taken back."""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.exchange.names import is_hidden, is_imagery
from tilewise.exchange.tables import Certificate
from tilewise.raster.source import Source

Certified = NDArray[np.bool_]
"""(tiles, classes)"""
Stored = dict[str, list[int]]
"""For each class, the tiles' ids."""


def fingerprint(files: Sequence[Source]) -> str:
    """The same however the files are packed, named or ordered."""
    digests = set()
    for source in files:
        if not (is_hidden(source.name) or is_imagery(source.name)):
            with source.path.open("rb") as file:
                digests.add(hashlib.file_digest(file, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


class Ledger:
    """One scene's certificates, while the files with one fingerprint are imported."""

    def __init__(
        self, db: Session, *, scene_id: int, files: str, tile_ids: NDArray[np.int64], classes: Sequence[str]
    ) -> None:
        self._files, self._tile_ids, self._classes = files, tile_ids, classes
        stored: dict[str, Stored] = {files: {}} | {
            one.files: one.tiles for one in db.scalars(select(Certificate).filter_by(scene_id=scene_id))
        }
        self._before = {
            key: np.column_stack([np.isin(tile_ids, own.get(name, [])) for name in classes])
            for key, own in stored.items()
        }

    def revise(
        self, *, spoken: Certified, certified: Certified, contradicted: Certified
    ) -> tuple[Certified, dict[str, Stored]]:
        """What no file answers for any more, and the certificates that change.

        Of what the files have `spoken` of, they now answer for what is `certified`. Where that
        contradicts other files, those can no longer be fallen back on.
        """
        after = {key: before & ~(contradicted & certified) for key, before in self._before.items()}
        after[self._files] = self._before[self._files] & ~spoken | certified
        lapsed = self._before[self._files] & ~np.any(list(after.values()), axis=0)
        return lapsed, {
            key: {
                name: self._tile_ids[rows].tolist() for name, rows in zip(self._classes, own.T, strict=True)
            }
            for key, own in after.items()
            if (own != self._before[key]).any()
        }


def store(db: Session, *, scene_id: int, changed: Mapping[str, Stored]) -> None:
    for files, tiles in changed.items():
        known = db.scalar(select(Certificate).filter_by(scene_id=scene_id, files=files))
        certificate = known or Certificate(scene_id=scene_id, files=files)
        certificate.tiles = tiles
        db.add(certificate)
