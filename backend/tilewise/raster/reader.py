"""Windows of a stored scene as 8-bit RGB."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from tilewise.raster import handles
from tilewise.raster.colour import to_rgb
from tilewise.raster.description import DateDescription, SceneDescription


class SceneReader:
    """What learning sees of a scene. Holds no file itself, and is safe to share between threads."""

    def __init__(self, paths: Sequence[Path], description: SceneDescription) -> None:
        self._dates = list(zip(paths, description.dates, strict=True))
        self.width = description.width
        self.height = description.height

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for path, _date in self._dates:
            handles.release(path)

    def read(self, x: int, y: int, width: int, height: int) -> NDArray[np.uint8]:
        """(dates, 3, height, width); zero where there is no data and beyond the scene."""
        window = (int(x), int(y), int(width), int(height))
        return np.stack([read_window(path, date, window)[0] for path, date in self._dates])


def read_window(
    path: Path, date: DateDescription, window: tuple[int, int, int, int], *, level: int = 0
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """(3, height, width) RGB and (height, width) validity for x, y, width and height in a level's pixels."""
    x, y, width, height = window
    rgb = np.zeros((3, height, width), dtype=np.uint8)
    valid = np.zeros((height, width), dtype=bool)
    with handles.borrow(path, level=level) as dataset:
        left, top = max(x, 0), max(y, 0)
        right, bottom = min(x + width, dataset.width), min(y + height, dataset.height)
        if left >= right or top >= bottom:
            return rgb, valid
        inside = Window(left, top, right - left, bottom - top)
        values = dataset.read(date.rgb_bands, window=inside)
        mask = dataset.read_masks(1, window=inside) > 0 if date.masked else True
    rows, columns = slice(top - y, bottom - y), slice(left - x, right - x)
    shown = to_rgb(values, date)
    rgb[:, rows, columns] = shown * mask if date.masked else shown
    valid[rows, columns] = mask
    return rgb, valid
