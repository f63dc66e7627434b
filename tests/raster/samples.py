"""Tiny rasters, written and ingested."""

from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import numpy as np
import rasterio
from affine import Affine
from rasterio.control import GroundControlPoint
from rasterio.rpc import RPC
from scipy import ndimage

from tilewise.raster.description import SceneDescription
from tilewise.raster.ingest import ingest_scene
from tilewise.raster.reader import SceneReader
from tilewise.raster.source import Source
from tilewise.raster.tiling import TileGrid


def utm(x=0.0, y=0.0, metres=0.5):
    """With the top-left corner x metres east and y metres south of 3° E on the equator."""
    return {"crs": "EPSG:32631", "transform": Affine(metres, 0, 500_000 + x, 0, -metres, -y)}


def gcps(west=10.0):
    """A pixel is 0.00001° square, from (west, 50° N)."""
    corners = [(0, 0), (0, 100), (100, 0), (100, 100)]
    points = [
        GroundControlPoint(row, column, (west + column * 1e-5 + 180) % 360 - 180, 50 - row * 1e-5, 0)
        for row, column in corners
    ]
    return {"crs": "EPSG:4326", "gcps": points}


def rpcs():
    """As `gcps()` at the mean height of 900 m, and 50 px away at sea level. RPCs count from pixel centres."""
    one = [1] + [0] * 19
    columns, rows = [0, 1, 0, 1] + [0] * 16, [0, 0, -1] + [0] * 17
    return {"rpcs": RPC(900, 900, 49.9995, 5e-4, one, rows, 49.5, 50, 10.0005, 5e-4, one, columns, 49.5, 50)}


def speckle(bands=3, height=60, width=80, *, high=255, dtype="uint8", seed=0):
    return np.random.default_rng(seed).integers(2, high, (bands, height, width)).astype(dtype)


def landscape(size, *, seed=0):
    """(3, size, size) from about 40 to 200, with detail at every scale, as ground has."""
    noise = np.random.default_rng(seed).normal(size=(4, size, size))
    layers = sum(sigma * ndimage.gaussian_filter(noise, (0, sigma, sigma)) for sigma in (1, 3, 9))
    return np.clip(120 + 24 * (layers[0] + 0.4 * layers[1:]) / layers.std(), 2, 255)


def write(folder, values, name="scene.tif", *, driver="GTiff", prepare=None, **profile):
    """Under a key with no extension, as an upload is."""
    path = folder / uuid4().hex
    count, height, width = values.shape
    profile = {"count": count, "height": height, "width": width, "dtype": values.dtype} | profile
    with rasterio.open(path, "w", driver=driver, **profile) as dataset:
        if prepare:
            prepare(dataset)
        dataset.write(values)
    return Source(path, name)


@dataclass
class Stored:
    paths: list[Path]
    description: SceneDescription
    tiles: TileGrid

    def rgb(self):
        with SceneReader(self.paths, self.description) as reader:
            return reader.read(0, 0, reader.width, reader.height)

    def values(self, date=0):
        with rasterio.open(self.paths[date]) as dataset:
            return dataset.read()

    def valid(self, date=0):
        with rasterio.open(self.paths[date]) as dataset:
            return dataset.read_masks(1) > 0


def ingest(*sources, folder=None, tile_size=32, progress=lambda share: None, resolution=None):
    folder = folder or getattr(sources[0], "parts", sources)[0].path.parent
    paths = [folder / uuid4().hex for _ in sources]
    scene = ingest_scene(sources, paths, tile_size=tile_size, progress=progress, resolution=resolution)
    as_from_the_database = SceneDescription.model_validate_json(scene.description.model_dump_json())
    return Stored(paths, as_from_the_database, scene.tiles)
