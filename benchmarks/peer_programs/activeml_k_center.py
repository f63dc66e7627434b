"""Greedy k-center with scikit-activeml: FOLDER COUNT

Reads `points.npz` there, and writes the picks and the best of three times to `activeml.npz`.
"""

import sys
import time
from pathlib import Path

import numpy as np
from skactiveml.pool import k_greedy_center

if __name__ == "__main__":
    folder, count = Path(sys.argv[1]), int(sys.argv[2])
    given = np.load(folder / "points.npz")
    points, labelled = np.concatenate([given["labelled"], given["candidates"]]), len(given["labelled"])
    answers, seconds = np.where(np.arange(len(points)) < labelled, 0, np.nan), []
    for _ in range(3):
        start = time.perf_counter()
        picks = k_greedy_center(points, answers, count, random_state=0)[0] - labelled
        seconds.append(time.perf_counter() - start)
    np.savez(folder / "activeml.npz", picks=picks, seconds=min(seconds))
