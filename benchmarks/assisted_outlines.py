"""Measures outlines from one click or box against true ones, on scenes ingested as the service does it.

python benchmarks/assisted_outlines.py --data data/aircraft --class airplane
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from scipy import ndimage

from tilewise.exchange.coco import read_coco
from tilewise.exchange.names import stem_of
from tilewise.raster.source import Source
from tilewise_cli.scene_list import read_scene_list
from tilewise_cli.simulation.datasets import objects_dataset
from tilewise_cli.simulation.store import SceneStore
from tilewise_worker.learning.assist.outliner import Outliner
from tilewise_worker.learning.devices import choose_device, fast_dtype
from tilewise_worker.learning.interface import Imagery, ObjectMask
from tilewise_worker.learning.objects.masks import area, core, iou
from tilewise_worker.tasks.masks import object_mask

BOX_SLACK = (-0.05, 0.12)
"""How far each side of a box lies outside the object, as a share of its width or height."""


@dataclass(frozen=True)
class Trial:
    imagery: Imagery
    truth: ObjectMask
    gestures: dict[str, Any]


def click(truth: ObjectMask, rng: np.random.Generator) -> tuple[float, float]:
    """Anywhere more than half as deep in the object as its deepest pixel."""
    row, column = rng.choice(np.argwhere(core(truth).pixels))
    return truth.x + column + rng.random(), truth.y + row + rng.random()


def drag(truth: ObjectMask, rng: np.random.Generator) -> tuple[float, ...]:
    rows, columns = ndimage.find_objects(truth.pixels.astype(np.uint8))[0]
    start, stop = np.array([columns.start, rows.start]), np.array([columns.stop, rows.stop])
    before, after = rng.uniform(*BOX_SLACK, (2, 2)) * (stop - start)
    corner = np.array([truth.x, truth.y])
    return (*(corner + start - before).tolist(), *(corner + stop + after).tolist())


def trials(data: Path, class_name: str, store: SceneStore, *, pool: bool, per_scene: int) -> Iterator[Trial]:
    """The objects of the test scenes or of the pool, in a seeded order."""
    dataset = objects_dataset(data / "images", data / "annotations.json", [class_name])
    held_out = read_scene_list(data / "test-scenes.txt", dataset.rasters)
    names = sorted(
        stem_of(image.file_name)
        for image in read_coco(Source(data / "annotations.json", "annotations.json")).images
        if any(annotation.category == class_name for annotation in image.annotations)
    )
    rng = np.random.default_rng(0)
    for name in rng.permutation([name for name in names if (name in held_out) != pool]).tolist():
        scene, description, _ = store.load([Source(path, path.name) for path in dataset.rasters[name]])
        outlines = dataset.truth[name].read(description, scene.windows).objects
        for index in rng.permutation(len(outlines))[:per_scene]:
            truth = object_mask(0, outlines[index][1])
            if area(truth):
                yield Trial(scene.imagery, truth, {"point": click(truth, rng), "box": drag(truth, rng)})


def measure(outliner: Outliner, trial: Trial, gesture: str) -> tuple[float, float, float]:
    """IoU, then CPU and wall milliseconds."""
    outline = outliner.in_box if gesture == "box" else outliner.at_point
    cpu, wall = time.process_time(), time.perf_counter()
    found = outline(trial.imagery, list(trial.gestures[gesture]))
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    return iou(trial.truth, found) if found else 0.0, 1000 * cpu, 1000 * wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="images/, annotations.json, test-scenes.txt")
    parser.add_argument("--class", dest="classes", action="append", required=True)
    parser.add_argument("--pool", action="store_true", help="use the other scenes, as any tuning must")
    parser.add_argument("--objects", type=int, help="at most this many of each class")
    parser.add_argument("--per-scene", type=int, help="at most this many from each scene")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--device")
    parser.add_argument("--weights", type=Path)
    options = parser.parse_args()

    torch.set_num_threads(options.threads)
    outliner = Outliner(weights_folder=options.weights, device=options.device)
    device = choose_device(options.device)
    print(f"{device}, {fast_dtype(device)}, threads: {options.threads}\n")
    print("| class | gesture | objects | mean IoU | IoU ≥ 0.5 | mean CPU ms | wall ms: median | p95 |")
    print("|---" * 8 + "|")
    with TemporaryDirectory() as folder, ExitStack() as readers:
        store = SceneStore(Path(folder), tile_size=512, readers=readers)
        for class_name in options.classes:
            every = trials(options.data, class_name, store, pool=options.pool, per_scene=options.per_scene)
            chosen = list(islice(every, options.objects))
            if not chosen:
                parser.error(f"These scenes hold no {class_name}.")
            for gesture in ("point", "box"):
                ious, cpu, wall = np.array([measure(outliner, trial, gesture) for trial in chosen]).T
                print(
                    f"| {class_name} | {gesture} | {len(chosen)} | {ious.mean():.3f} "
                    f"| {np.mean(ious >= 0.5):.0%} | {cpu.mean():.0f} "
                    f"| {np.median(wall):.0f} | {np.percentile(wall, 95):.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
