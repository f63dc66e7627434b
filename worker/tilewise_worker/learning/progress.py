"""Reporting the progress of work that has parts."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from tilewise_worker.learning.interface import Progress


def split(progress: Progress, sizes: Sequence[float]) -> list[Progress]:
    """One `Progress` for each of some consecutive parts with the given relative sizes."""
    total = sum(sizes) or 1

    def report(start: float, size: float, share: float) -> None:
        progress((start + size * share) / total)

    return [partial(report, end - size, size) for end, size in zip(accumulate(sizes), sizes, strict=True)]
