"""From verdicts to counts, for either kind of project."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from tilewise_worker.learning.interface import LabelledScene, Verdict

HIT, FALSE_ALARM, MISS = range(3)


def count_verdicts(labelled: Sequence[LabelledScene], judged: Iterable[list[Verdict]]) -> NDArray[np.int64]:
    """(labelled tiles, 3): hits, false alarms and misses. Takes what `judge` gives for the same scenes."""
    counts = np.zeros((sum(len(labels.tiles) for labels in labelled), 3), np.int64)
    first = 0
    for labels, verdicts in zip(labelled, judged, strict=True):
        places = {tile: place for place, tile in enumerate(labels.tiles.tolist(), start=first)}
        for verdict in verdicts:
            if verdict.margin > 0:
                counts[places[verdict.tile], HIT if verdict.true else FALSE_ALARM] += 1
            elif verdict.true:
                counts[places[verdict.tile], MISS] += 1
        first += len(labels.tiles)
    return counts
