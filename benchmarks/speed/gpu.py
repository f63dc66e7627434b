"""Training, and scans of 512 px tiles from host memory, on the first GPU. This group needs only
`learning/`.
"""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks.figures import Figure, within
from benchmarks.host_tiles import ignore, labelled_squares, noise_scenes
from tilewise_worker.learning.learners import make_learner

TILES, REPEATS = 20_000, 3
ON_AN_H100 = 5000


def measure(folder: Path) -> Iterator[Figure]:
    if not torch.cuda.is_available():
        yield Figure("scan on one H100", "not measured: no GPU", target=f"≥ {ON_AN_H100:,} a second")
        return
    yield from on_device("cuda", torch.cuda.get_device_name(), tiles=TILES)


def on_device(device: str, name: str, *, tiles: int) -> Iterator[Figure]:
    learner, scenes = make_learner("objects", classes=1, device=device), noise_scenes(tiles)
    for shrink in (1, 2):
        start = time.perf_counter()
        checkpoint = learner.train(
            [labelled_squares(scenes[0], shrink=shrink)], parent=None, seed=0, progress=ignore
        )
        yield within(f"train on {name}, at scale 1/{shrink}", time.perf_counter() - start)
        rates = []
        for _ in range(1 + REPEATS):
            start = time.perf_counter()
            scanned = sum(len(scan.response) for scan in learner.scan(checkpoint, scenes, progress=ignore))
            rates.append(scanned / (time.perf_counter() - start))
        rate, has_target = statistics.median(rates[1:]), "H100" in name
        yield Figure(
            f"scan on {name}, at scale 1/{shrink}",
            f"{rate:,.0f} a second",
            target=f"≥ {ON_AN_H100:,} a second" if has_target else "",
            met=rate >= ON_AN_H100 if has_target else None,
        )
