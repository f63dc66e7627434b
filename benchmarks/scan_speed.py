"""Times an object model's training, then its scan of tiles held in host memory. Needs only `learning/`.

PYTHONPATH=worker python benchmarks/scan_speed.py --tiles 20000
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tilewise_worker.learning.devices import choose_device, fast_dtype
from tilewise_worker.learning.interface import Checkpoint, LabelledScene, ObjectMask, Scene
from tilewise_worker.learning.learners import make_learner

TILES_ACROSS = 10


@dataclass(frozen=True)
class HostImagery:
    pixels: NDArray[np.uint8]

    @property
    def width(self) -> int:
        return int(self.pixels.shape[3])

    @property
    def height(self) -> int:
        return int(self.pixels.shape[2])

    def read(self, x: int, y: int, width: int, height: int) -> NDArray[np.uint8]:
        return self.pixels[:, :, y : y + height, x : x + width]


class NoCache:
    def get(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        return compute()


def noise_scenes(tiles: int, tile_size: int) -> list[Scene]:
    """Scenes of 10 × 10 tiles. They take turns on eight rasters, too large together for the CPU's cache."""
    side = TILES_ACROSS * tile_size
    rng = np.random.default_rng(0)
    rasters = [HostImagery(rng.integers(0, 256, (1, 3, side, side), np.uint8)) for _ in range(8)]
    corners = range(0, side, tile_size)
    windows = np.array([(x, y, tile_size, tile_size) for y in corners for x in corners])
    return [
        Scene(seed, rasters[seed % len(rasters)], windows[: tiles - first], NoCache())
        for seed, first in enumerate(range(0, tiles, len(windows)))
    ]


def labelled_squares(scene: Scene, tiles: int, object_size: int) -> LabelledScene:
    """A square in each tile. What the pixels show does not change the time taken."""
    square = np.ones((object_size, object_size), np.bool_)
    objects = [ObjectMask(0, x, y, square) for x, y, _, _ in scene.windows[:tiles].tolist()]
    count = len(objects)
    return LabelledScene(
        scene, np.arange(count), np.ones((count, 1), np.bool_), np.zeros(count, np.bool_), objects
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiles", type=int, default=200)
    parser.add_argument("--tile-size", type=int, default=512, help="a multiple of 128")
    parser.add_argument("--labels", type=int, default=56, help="at most 100")
    parser.add_argument(
        "--object-size", type=int, nargs="+", default=[32, 12], help="in pixels; it sets the working scale"
    )
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--network", default="default")
    parser.add_argument("--device")
    parser.add_argument("--weights-folder", type=Path)
    options = parser.parse_args()

    learner = make_learner(
        "objects",
        classes=1,
        network=options.network,
        weights_folder=options.weights_folder,
        device=options.device,
    )
    scenes = noise_scenes(options.tiles, options.tile_size)
    device = choose_device(options.device)
    name = (
        torch.cuda.get_device_name(device) if device.type == "cuda" else f"{torch.get_num_threads()} threads"
    )
    print(f"{name}, {fast_dtype(device)}, {options.tile_size} px tiles")

    def tiles_a_second(checkpoint: Checkpoint, scenes: list[Scene]) -> float:
        start = time.perf_counter()
        tiles = sum(len(scan.response) for scan in learner.scan(checkpoint, scenes, progress=lambda _: None))
        return tiles / (time.perf_counter() - start)

    for object_size in options.object_size:
        labels = labelled_squares(scenes[0], options.labels, object_size)
        start = time.perf_counter()
        checkpoint = learner.train([labels], parent=None, seed=0, progress=lambda _: None)
        seconds = time.perf_counter() - start
        assert checkpoint is not None
        tiles_a_second(checkpoint, scenes[:1])
        rates = [tiles_a_second(checkpoint, scenes) for _ in range(options.repeats)]
        print(
            f"{object_size} px objects, scale 1/{checkpoint.description['shrink']}: "
            f"trained {checkpoint.description['training']['steps']:,} steps in {seconds:.1f} s; "
            f"scanned {statistics.median(rates):,.1f} tiles a second "
            f"(median of {options.repeats}, from {min(rates):,.1f} to {max(rates):,.1f})"
        )


if __name__ == "__main__":
    main()
