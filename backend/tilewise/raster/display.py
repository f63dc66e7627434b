"""Pictures of a stored scene: the blocks of its pyramid, as a map asks for them, and crops."""

import zlib
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from tilewise.errors import InvalidInputError, NotFoundError
from tilewise.raster import handles
from tilewise.raster.colour import ValueSample
from tilewise.raster.description import DateDescription, SceneDescription
from tilewise.raster.reader import read_window
from tilewise.raster.storage import BLOCK_SIZE, top_level

__all__ = ["BLOCK_SIZE", "Look", "render_block", "render_crop", "top_level"]

Bands = tuple[int, int, int]

CROP_SIZE = 512
_SAMPLED_LEVELS_BELOW_TOP = 2


class Look(NamedTuple):
    """How an analyst wants a raster shown. By default, as the model sees it."""

    bands: Bands | None = None
    stretch: bool = False
    """Stretch each date on its own, 8-bit colour too, without matching it to the other."""


_USUAL = Look()


def render_block(
    path: Path,
    description: SceneDescription,
    *,
    date: int,
    level: int,
    column: int,
    row: int,
    look: Look = _USUAL,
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
    return _png(path, _shown(path, description, date, look), window, level)


def render_crop(
    path: Path,
    description: SceneDescription,
    *,
    date: int,
    window: tuple[int, int, int, int],
    look: Look = _USUAL,
) -> bytes:
    """A window in scene pixels, from the finest level at which it fits CROP_SIZE."""
    x, y, width, height = window
    level = ((max(width, height) - 1) // CROP_SIZE).bit_length()
    if level > top_level(description.width, description.height):
        raise InvalidInputError("The crop is far larger than the scene. Ask for a smaller one.")
    reduced = (x >> level, y >> level, max(width >> level, 1), max(height >> level, 1))
    return _png(path, _shown(path, description, date, look), reduced, level)


def _png(path: Path, date: DateDescription, window: tuple[int, int, int, int], level: int) -> bytes:
    rgb, valid = read_window(path, date, window, level=level)
    channels = [*rgb] if valid.all() else [*rgb, valid * np.uint8(255)]
    png = BytesIO()
    Image.fromarray(np.dstack(channels)).save(png, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return png.getvalue()


def _shown(path: Path, description: SceneDescription, date: int, look: Look) -> DateDescription:
    usual = description.dates[date]
    bands = look.bands or usual.rgb_bands
    if look.stretch:
        usual = usual.model_copy(update={"grey": False, "tones": None})
    if bands == usual.rgb_bands and (usual.stretch or usual.palette or not look.stretch):
        return usual
    if not all(1 <= band <= usual.bands for band in bands):
        raise InvalidInputError(f"The raster has bands 1 to {usual.bands}. Choose among those.")
    level = max(top_level(description.width, description.height) - _SAMPLED_LEVELS_BELOW_TOP, 0)
    return _stretched(path, usual, bands, level)


@lru_cache(maxsize=256)
def _stretched(path: Path, usual: DateDescription, bands: Bands, level: int) -> DateDescription:
    """What ingest did not measure is stretched by an overview's values."""
    with handles.borrow(path, level=level) as overview:
        values, valid = overview.read(bands), overview.read_masks(1) > 0
    valid &= np.isfinite(values).all(axis=0)
    if not valid.any():
        raise InvalidInputError("Those bands hold no data. Choose others.")
    sample = ValueSample(pixels=valid.size)
    sample.add(values, valid, bands=[0, 1, 2])
    return usual.model_copy(
        update={"rgb_bands": bands, "stretch": sample.stretch(), "grey": False, "tones": None}
    )
