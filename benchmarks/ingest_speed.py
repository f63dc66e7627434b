"""Times ingest, display and reading on a generated scene: python -m benchmarks.ingest_speed SIDE [--pair]

Also times `rio cogeo create` with the same compression, if it is installed and there is no pair.
"""

import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio
from rasterio.windows import Window

from tests.raster.samples import ingest, utm
from tilewise.raster.display import render_block
from tilewise.raster.reader import SceneReader
from tilewise.raster.source import Source
from tilewise_cli.synthetic import airfield

COGEO = (
    "cogeo create -q -p zstd --co ZSTD_LEVEL=1 --co PREDICTOR=2 --blocksize 256 --overview-resampling average"
)


def repeat_airfield(path, side, metres):
    """Uncompressed RGB, with a slanting nodata collar on the left."""
    airfield(path, seed=0, size=1000)
    with rasterio.open(path) as dataset:
        rows = np.tile(dataset.read(), side // 1000)
    profile = {"width": side, "height": side, "count": 3, "dtype": "uint8", "nodata": 0}
    with rasterio.open(path, "w", driver="GTiff", **profile, **utm(metres=metres)) as dataset:
        for top in range(0, side, 1000):
            rows[:, :, : top // 8 + 10] = 0
            dataset.write(rows, window=Window(0, top, side, 1000))
    return Source(path, path.name)


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def main(side, *, pair):
    with TemporaryDirectory() as folder:
        # In another process, so that this one's peak memory is that of ingest.
        with ProcessPoolExecutor(1, get_context("spawn")) as maker:
            sources = [
                maker.submit(repeat_airfield, Path(folder, f"{scale}.tif"), side // scale, scale / 2).result()
                for scale in ((1, 2) if pair else (1,))
            ]
        seconds, scene = timed(ingest, *sources, tile_size=512)
        print(f"ingest: {seconds:.1f} s, peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
        reader = SceneReader(scene.paths, scene.description)
        steps = {
            "render a block": lambda x, y: render_block(
                scene.paths[0], scene.description, date=0, level=0, column=x // 256, row=y // 256
            ),
            "read a 512 px tile": lambda x, y: reader.read(x // 512 * 512, y // 512 * 512, 512, 512),
            "read any 128 px": lambda x, y: reader.read(x, y, 128, 128),
        }
        rng = np.random.default_rng(0)
        for name, step in steps.items():
            times = [timed(step, x, y)[0] for x, y in rng.integers(side // 8, side - 512, (200, 2)).tolist()]
            print(f"{name}: median {np.median(times) * 1000:.1f} ms")
        if find_spec("rio_cogeo") and not pair:
            command = [Path(sys.executable).with_name("rio"), *COGEO.split(), sources[0].path, "cog.tif"]
            seconds, _ = timed(subprocess.run, command, cwd=folder, check=True, capture_output=True)
            print(f"rio cogeo create: {seconds:.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]), pair="--pair" in sys.argv)
