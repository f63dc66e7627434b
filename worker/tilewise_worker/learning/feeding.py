"""Keeping a device busy from threads, since a Celery child cannot start processes."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import torch

Order = TypeVar("Order")
Result = TypeVar("Result")

GPU_FEEDERS = 6


def prepared_ahead(
    prepare: Callable[[Order], Result], orders: Iterable[Order], device: torch.device
) -> Iterator[Result]:
    """`map(prepare, orders)`, running only a few results ahead of the caller."""
    threads = GPU_FEEDERS if device.type == "cuda" else 1
    return _ahead(_lone_threads(threads), prepare, orders, by=threads + 1)


def on_every_core(work: Callable[[Order], Result], orders: Iterable[Order]) -> Iterator[Result]:
    """The same, with a core to each order. Cores that share one small batch mostly wait for each other."""
    cores = torch.get_num_threads()
    return _ahead(_lone_threads(cores), work, orders, by=2 * cores)


def _ahead(
    executor: ThreadPoolExecutor, work: Callable[[Order], Result], orders: Iterable[Order], *, by: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for order in orders:
            pending.append(executor.submit(work, order))
            if len(pending) > by:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        wait([future for future in pending if not future.cancel()])


@cache
def _lone_threads(count: int) -> ThreadPoolExecutor:
    """Threads in which torch uses no others. Surplus OpenMP threads slow training by a third."""
    usual = torch.get_num_threads()
    executor, all_started = ThreadPoolExecutor(count, thread_name_prefix="core"), threading.Barrier(count)

    def go_alone(_: int) -> None:
        torch.get_num_threads()  # a thread's first call would otherwise overwrite the next one's setting
        torch.set_num_threads(1)
        all_started.wait()

    list(executor.map(go_alone, range(count)))
    torch.set_num_threads(usual)  # which is also what later threads start with
    return executor
