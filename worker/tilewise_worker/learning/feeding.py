"""Preparing a network's input on threads, since a Celery child cannot start processes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

Order = TypeVar("Order")
Batch = TypeVar("Batch")


def prepared_ahead(
    prepare: Callable[[Order], Batch], orders: Iterable[Order], device: torch.device
) -> Iterator[Batch]:
    """`map(prepare, orders)`, running only a few results ahead of the caller."""
    threads = 6 if device.type == "cuda" else 1
    pending: deque[Future[Batch]] = deque()
    executor = ThreadPoolExecutor(threads, thread_name_prefix="feed")
    try:
        for order in orders:
            pending.append(executor.submit(prepare, order))
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        executor.shutdown(cancel_futures=True)
