"""Writing the stored form of a raster: a lossless tiled GeoTIFF, with its nodata as an internal mask."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.io import DatasetWriter
from rasterio.windows import Window

from tilewise.raster.gdal import raising_write_errors
from tilewise.raster.grid import Grid, placement
from tilewise.raster.strips import STRIP_HEIGHT, Header, Strip

BLOCK_SIZE = STRIP_HEIGHT


def top_level(width: int, height: int) -> int:
    """The first level of the pyramid at which a scene fits one block. Each level halves the one below."""
    return ((max(width, height) - 1) // BLOCK_SIZE).bit_length()


class RasterWriter:
    """Takes strips in order from the top."""

    def __init__(self, dataset: DatasetWriter, *, averages: bool) -> None:
        self._dataset = dataset
        self._averages = averages
        self._masked = False

    def write(self, strip: Strip) -> None:
        width = self._dataset.width
        window = Window(0, strip.top, width, len(strip.valid))
        self._dataset.write(strip.values, window=window)
        # A mask slows both ingest and reading, so it is begun only when a pixel needs it.
        if not self._masked and not strip.valid.all():
            self._masked = True
            for top in range(0, strip.top, STRIP_HEIGHT):
                all_valid = np.ones((STRIP_HEIGHT, width), dtype=bool)
                self._dataset.write_mask(all_valid, window=Window(0, top, width, STRIP_HEIGHT))
        if self._masked:
            self._dataset.write_mask(strip.valid.view(np.uint8) * np.uint8(255), window=window)

    def build_overviews(self) -> None:
        levels = range(1, top_level(self._dataset.width, self._dataset.height) + 1)
        resampling = Resampling.average if self._averages else Resampling.nearest
        if levels:
            with raising_write_errors():
                self._dataset.build_overviews([2**level for level in levels], resampling)


@contextmanager
def create_raster(path: Path, *, like: Header, grid: Grid) -> Iterator[RasterWriter]:
    """A raster with the bands of `like`, on `grid`."""
    bands = like.bands
    is_rgb = like.roles.rgb == (1, 2, 3)
    with rasterio.open(
        path,
        "w",
        driver="GTiff",
        width=grid.width,
        height=grid.height,
        count=bands,
        dtype=like.dtype,
        tiled=True,
        blockxsize=BLOCK_SIZE,
        blockysize=BLOCK_SIZE,
        interleave="pixel" if bands <= 4 else "band",  # only three bands are ever read back
        photometric="rgb" if is_rgb else "minisblack",
        compress="zstd",
        zstd_level=1,
        predictor={"u": 2, "i": 2, "f": 3}.get(like.dtype.kind, 1),
        bigtiff="if_safer",
        **placement(grid.georeferencing),
    ) as dataset:
        dataset.descriptions = like.descriptions
        if like.roles.palette:
            dataset.write_colormap(1, like.roles.palette)
        if grid.georeferencing.rpcs:
            dataset.update_tags(ns="RPC", **grid.georeferencing.rpcs)
        yield RasterWriter(dataset, averages=like.interpolates)
        with raising_write_errors():
            dataset.close()
