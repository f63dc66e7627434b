"""Analysts who never pause: the load on Tilewise and on its peer. Plain `http.client`, which costs little."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from benchmarks.figures import duration

Analyst = Iterator[object]
"""Each step gets a tile and submits its label, and yields the id that was acknowledged."""


class Line:
    """One caller's connection."""

    def __init__(self, url: str, authorization: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=600)
        self._headers = {"Authorization": authorization, "Content-Type": "application/json"}

    def call(self, method: str, path: str, body: object = None) -> Any:
        sent = None if body is None else json.dumps(body).encode()
        self._connection.request(method, path, sent, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        assert response.status < 300, f"{method} {path}: {response.status} {answer[:500]!r}"
        return json.loads(answer)


@dataclass(frozen=True)
class Shift:
    rate: float
    """Labels a second."""
    p95: float
    """Of the seconds that a tile and its label took."""
    acknowledged: list[object]
    """Those of the warm-up too."""

    def __str__(self) -> str:
        return f"{self.rate:,.{0 if self.rate >= 100 else 1}f} a second, p95 {duration(self.p95)}"

    def check(self, *, stored: Sequence[object]) -> None:
        assert Counter(stored) == dict.fromkeys(self.acknowledged, 1), "A label was lost, or stored twice."
        assert len(stored) == len(self.acknowledged), "Two labels were acknowledged as one."


def work(analysts: Sequence[Analyst], *, seconds: float, warm_up: int) -> Shift:
    """All at once. The first `warm_up` labels of each are not timed."""
    acknowledged: list[object] = []

    def warm(analyst: Analyst) -> None:
        acknowledged.extend([next(analyst) for _ in range(warm_up)])

    def label(analyst: Analyst) -> list[float]:
        taken = []
        while (began := time.perf_counter()) < start + seconds:
            acknowledged.append(next(analyst))
            taken.append(time.perf_counter() - began)
        return taken

    with ThreadPoolExecutor(len(analysts)) as threads:
        list(threads.map(warm, analysts))
        start = time.perf_counter()
        taken = np.concatenate(list(threads.map(label, analysts)))
        elapsed = time.perf_counter() - start
    return Shift(len(taken) / elapsed, float(np.percentile(taken, 95)), acknowledged)
