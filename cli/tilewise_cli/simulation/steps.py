"""Showing and timing the steps of a run."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars

from tilewise_worker.learning.interface import Progress


class Steps:
    """One bar for the rounds, and one for the step at hand."""

    def __init__(self, display: bars.Progress, *, rounds: int) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        """Spent so far on each kind of step."""
        self.latest = 0.0
        """The seconds of the step that ended last."""
        self._display = display
        self._rounds = display.add_task("rounds", total=rounds)
        self._step = display.add_task("", total=1)

    @contextmanager
    def timed(self, name: str) -> Iterator[Progress]:
        self._display.reset(self._step, description=name)
        start = time.perf_counter()
        yield lambda share: self._display.update(self._step, completed=share)
        self.latest = time.perf_counter() - start
        self.seconds[name] += self.latest

    def finish_round(self) -> None:
        self._display.advance(self._rounds)

    def say(self, line: str) -> None:
        self._display.console.print(line)
