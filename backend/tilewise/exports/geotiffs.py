"""GeoTIFFs that lie where a scene, or a window of it, lies."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import rasterio
import shapely
from affine import Affine
from rasterio import features, windows
from rasterio.enums import Resampling
from rasterio.io import DatasetWriter
from shapely.geometry.base import BaseGeometry

from tilewise.exchange.names import Window
from tilewise.raster import grid, handles
from tilewise.raster.description import SceneDescription
from tilewise.raster.gdal import gdal_environment, raising_write_errors

UNKNOWN = 255
"""The nodata value of masks and probabilities."""
BLOCK = 256
PAINTED_AT_ONCE = 2048
LEAST_WITH_OVERVIEWS = 2048

Coat = tuple[BaseGeometry, int]
"""Ground in scene pixels, and its value."""


@contextmanager
def create(path: Path, scene: SceneDescription, window: Window, **profile: Any) -> Iterator[DatasetWriter]:
    """Bytes with UNKNOWN as nodata, unless `profile` says otherwise. What is not written takes no room."""
    x, y, width, height = window
    layout = {"driver": "GTiff", "width": width, "height": height, "compress": "deflate", "zlevel": 1}
    if max(width, height) > BLOCK:
        layout |= {"tiled": True, "blockxsize": BLOCK, "blockysize": BLOCK}
    values = {"count": 1, "dtype": "uint8", "nodata": UNKNOWN, "photometric": "minisblack"} | profile
    layout["sparse_ok"] = values["nodata"] == UNKNOWN
    placement = grid.placement(scene.georeferencing, x, y)
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        gdal_environment(),
        rasterio.open(path, "w", bigtiff="if_safer", **layout, **values, **placement) as dataset,
    ):
        if rpcs := scene.georeferencing.rpcs:
            moved = {"SAMP_OFF": float(rpcs["SAMP_OFF"]) - x, "LINE_OFF": float(rpcs["LINE_OFF"]) - y}
            dataset.update_tags(ns="RPC", **{**rpcs, **moved})
        yield dataset
        with raising_write_errors():
            if levels := (max(width, height) // LEAST_WITH_OVERVIEWS).bit_length():
                dataset.build_overviews([4 * 2**level for level in range(levels)], Resampling.nearest)
            dataset.close()


def write_mask(
    path: Path, scene: SceneDescription, window: Window, coats: Sequence[Coat], *, legend: Mapping[int, str]
) -> None:
    """Later coats cover earlier ones, and ground with none is UNKNOWN."""
    left, top, width, height = window
    index = shapely.STRtree([ground for ground, _ in coats])
    with create(path, scene, window) as dataset:
        dataset.update_tags(CLASSES=json.dumps(legend))
        for row, column in product(range(0, height, PAINTED_AT_ONCE), range(0, width, PAINTED_AT_ONCE)):
            x, y = left + column, top + row
            shape = min(PAINTED_AT_ONCE, height - row), min(PAINTED_AT_ONCE, width - column)
            if near := sorted(index.query(shapely.box(x, y, x + shape[1], y + shape[0]))):
                own, corner = [coats[place] for place in near], Affine.translation(x, y)
                values = features.rasterize(own, shape, fill=UNKNOWN, transform=corner, dtype="uint8")
                dataset.write(values, 1, window=windows.Window(column, row, shape[1], shape[0]))


def copy_window(path: Path, scene: SceneDescription, window: Window, *, stored: Path, date: int) -> None:
    """With every band, and the values that the user's file had."""
    described, inside = scene.dates[date], windows.Window(*window)
    colours = "rgb" if described.rgb_bands == (1, 2, 3) else "minisblack"
    with handles.borrow(stored, level=0) as source:
        profile = {"count": source.count, "dtype": source.dtypes[0], "nodata": None, "alpha": "unspecified"}
        with create(path, scene, window, photometric=colours, **profile) as dataset:
            dataset.descriptions = source.descriptions
            if described.palette:
                dataset.write_colormap(1, dict(enumerate(described.palette)))
            dataset.write(source.read(window=inside))
            if described.masked:
                dataset.write_mask(source.read_masks(1, window=inside))


def whole(scene: SceneDescription) -> Window:
    return 0, 0, scene.width, scene.height
