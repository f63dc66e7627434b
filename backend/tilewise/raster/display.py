"""The blocks of a scene's pyramid, as a map in the browser asks for them."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from tilewise.errors import NotFoundError
from tilewise.raster.description import SceneDescription
from tilewise.raster.reader import read_window
from tilewise.raster.storage import BLOCK_SIZE, top_level

__all__ = ["BLOCK_SIZE", "render_block", "top_level"]


def render_block(
    path: Path, description: SceneDescription, *, date: int, level: int, column: int, row: int
) -> bytes:
    """A lossless PNG of BLOCK_SIZE square, transparent where there is no data. `path` is that date's raster.

    At level k, one of its pixels is 2^k of the scene's a side; the top level is one block.
    """
    if not (
        0 <= date < len(description.dates)
        and 0 <= level <= top_level(description.width, description.height)
        and 0 <= column * (BLOCK_SIZE << level) < description.width
        and 0 <= row * (BLOCK_SIZE << level) < description.height
    ):
        raise NotFoundError(
            f"The scene has no block at date {date}, level {level}, column {column}, row {row}."
        )
    window = (column * BLOCK_SIZE, row * BLOCK_SIZE, BLOCK_SIZE, BLOCK_SIZE)
    rgb, valid = read_window(path, description.dates[date], window, level=level)
    channels = [*rgb] if valid.all() else [*rgb, valid * np.uint8(255)]
    png = BytesIO()
    Image.fromarray(np.dstack(channels)).save(png, "PNG", compress_level=1)
    return png.getvalue()
