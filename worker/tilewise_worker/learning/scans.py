"""Putting scans together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.interface import Scan

EMBEDDING_SIZE = 128
SCORES = 4
"""Response, variance, BALD and uncertainty."""


def scan_from(scores: NDArray[np.float32], embedding: NDArray[np.float16]) -> Scan:
    """A scan from (tiles, SCORES) scores and (tiles, dimensions) embeddings."""
    response, variance, bald, uncertainty = np.ascontiguousarray(scores.T)
    return Scan(response, variance, bald, uncertainty, embedding)


def blank_scan(tiles: int) -> Scan:
    return scan_from(np.zeros((tiles, SCORES), np.float32), np.zeros((tiles, EMBEDDING_SIZE), np.float16))


def join_scans(scans: Sequence[Scan]) -> Scan:
    """The tiles of all the scans, in order. They must come from one model."""
    if not scans:
        return blank_scan(0)
    return Scan(
        response=np.concatenate([scan.response for scan in scans]),
        variance=np.concatenate([scan.variance for scan in scans]),
        bald=np.concatenate([scan.bald for scan in scans]),
        uncertainty=np.concatenate([scan.uncertainty for scan in scans]),
        embedding=np.concatenate([scan.embedding for scan in scans]),
    )
