"""Time and memory."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

SAMPLE_SECONDS = 0.1


@dataclass
class Usage:
    seconds: float = 0
    peak: int = 0
    """The most bytes that any one of the watched processes held."""


@contextmanager
def watched(*processes: psutil.Process) -> Iterator[Usage]:
    """Times the block, and samples the memory of the processes and their children."""
    usage, done = Usage(), threading.Event()
    members = [member for process in processes for member in (process, *process.children(recursive=True))]

    def sample() -> None:
        for member in members:
            with suppress(psutil.NoSuchProcess):
                usage.peak = max(usage.peak, member.memory_info().rss)

    def keep_sampling() -> None:
        while not done.wait(SAMPLE_SECONDS):
            sample()

    sampler = threading.Thread(target=keep_sampling)
    sampler.start()
    start = time.perf_counter()
    try:
        yield usage
    finally:
        usage.seconds = time.perf_counter() - start
        done.set()
        sampler.join()
        sample()


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    return statistics.median(seconds_of(work) for _ in range(repeats))
