"""Times greedy k-center against scikit-activeml, and each strategy on a large generated scan.

python benchmarks/strategy_speed.py
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

from tilewise_worker.learning.scans import EMBEDDING_SIZE, SCORES, scan_from
from tilewise_worker.learning.strategies import STRATEGIES, Pool, rank
from tilewise_worker.learning.strategies.geometry import greedy_k_center

LABELLED = 2740
COLD_START = "cold start"
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def clustered_pool(tiles: int, batch: int) -> Pool:
    rng = np.random.default_rng(0)
    clusters = 2 * rng.standard_normal((200, EMBEDDING_SIZE), np.float32)
    embedding = np.empty((tiles, EMBEDDING_SIZE), np.float16)
    # In parts, so that making the pool does not set the peak of memory.
    for part in np.array_split(embedding, 100):
        part[:] = rng.standard_normal(part.shape, np.float32) + rng.choice(clusters, len(part))
    scan = scan_from(rng.random((tiles, SCORES), np.float32), embedding)
    labelled = np.arange(tiles) < LABELLED
    return Pool(scan, ~labelled, labelled, np.ones(tiles, np.float32), has_model=True, batch=batch)


def measure_strategy(name: str, tiles: int, count: int) -> tuple[float, int]:
    """Seconds, and the most bytes that the process held, the pool included."""
    pool = clustered_pool(tiles, count)
    if name == COLD_START:
        name, pool = "auto", replace(pool, has_model=False)
    start = time.perf_counter()
    rank(name, pool, count=count, seed=0)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT


def report_strategies(tiles: int, count: int) -> None:
    print(f"{count:,} from a scanned pool of {tiles:,}, with {LABELLED:,} labelled")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        for name in [*STRATEGIES, COLD_START]:
            seconds, peak = fresh.submit(measure_strategy, name, tiles, count).result()
            print(f"  {name:20} {seconds:6.2f} s {peak / 1e6:6.0f} MB")


def report_k_center(repeats: int) -> None:
    from skactiveml.pool import k_greedy_center  # Here, to keep it out of the strategies' memory.

    points = np.random.default_rng(0).standard_normal((LABELLED + 20_000, 128), np.float32)
    answers = np.where(np.arange(len(points)) < LABELLED, 0, np.nan)
    runs: dict[str, Callable[[], list[int]]] = {
        "Tilewise": lambda: greedy_k_center(points[LABELLED:], points[:LABELLED], 1000),
        "scikit-activeml": lambda: list(k_greedy_center(points, answers, 1000, random_state=0)[0] - LABELLED),
    }
    picks, seconds = {}, dict.fromkeys(runs, np.inf)
    for name in list(runs) * repeats:
        start = time.perf_counter()
        picks[name] = runs[name]()
        seconds[name] = min(seconds[name], time.perf_counter() - start)
    print(f"greedy k-center: 1,000 of 20,000 × 128, with {LABELLED:,} labelled; best of {repeats}")
    for name in runs:
        print(f"  {name:20} {seconds[name]:6.2f} s")
    ratio, same = seconds["scikit-activeml"] / seconds["Tilewise"], np.equal(*picks.values()).sum()
    print(f"  {ratio:.1f}× as fast; {same:,} picks the same, in order")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiles", type=int, default=400_000)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    report_strategies(options.tiles, options.count)
    report_k_center(options.repeats)


if __name__ == "__main__":
    main()
