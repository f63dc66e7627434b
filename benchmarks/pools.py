"""Projects with many tiles, made in seconds through the API: flat grey imagery, cut into small tiles."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.transform import from_origin
from rasterio.windows import Window

from tests.support.api import Api, ProjectApi
from tilewise.projects.lifecycle import TILE_SIZES
from tilewise.projects.terms import Kind

_BLOCK = 512
_SCENES_IN_A_ROW = 50


def flat_scene(folder: Path, kind: Kind, *, tiles: int, tile_size: int, number: int = 0) -> list[Path]:
    """Its dates, as square as `tiles` allows. Scenes of one size with different numbers share no ground."""
    rows = max(side for side in range(1, math.isqrt(tiles) + 1) if tiles % side == 0)
    width, height = tiles // rows * tile_size, rows * tile_size
    down, across = divmod(number, _SCENES_IN_A_ROW)
    profile = {
        "crs": "EPSG:32631",
        "transform": from_origin(
            200_000 + across * (width + 500), 5_000_000 - down * (height + 500), 0.5, 0.5
        ),
        "tiled": True,
        "blockxsize": _BLOCK,
        "blockysize": _BLOCK,
        "compress": "zstd",
        "zstd_level": 1,
    }
    dates = ("before", "after") if kind == "change" else ("scene",)
    paths = [folder / f"{date}-{tiles}x{tile_size}-{number}.tif" for date in dates]
    for grey, path in enumerate(paths, start=100):
        if not path.exists():
            with rasterio.open(path, "w", "GTiff", width, height, 1, dtype="uint8", **profile) as file:
                for top in range(0, height, _BLOCK):
                    strip = np.full((min(_BLOCK, height - top), width), grey, np.uint8)
                    file.write(strip, 1, window=Window(0, top, width, len(strip)))
    return paths


def new_pool(
    admin: Api, folder: Path, kind: Kind = "change", *, tiles: int, scenes: int = 1, **settings: Any
) -> ProjectApi:
    """With every scene ingested. Its budget is 0 unless `total` is given, so that no worker scans it.

    The smallest tiles are 16 px for change and 64 px for objects, so a pool for change is much the quicker.
    """
    settings = {"total": 0, "tile_size": TILE_SIZES[kind].smallest} | settings
    project, size = admin.new_project(kind, **settings), {"tile_size": settings["tile_size"]}
    added = [
        project.add_scene(*flat_scene(folder, kind, tiles=tiles // scenes, number=number, **size))
        for number in range(scenes)
    ]
    for scene in added:
        job = project.finished(scene["job_id"])
        assert job["state"] == "succeeded", job["error"]
    return project
