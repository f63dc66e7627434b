"""A scene's probabilities as a GeoTIFF on its grid, written block by block."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray
from rasterio import features, windows

from tilewise.exchange.names import Window
from tilewise.exports import geotiffs
from tilewise.predictions.ground import Subject
from tilewise.raster.outlines import polygonal

STEPS = 100

Paint = Callable[[Window, NDArray[np.float32]], None]
"""Takes (classes, height, width) probabilities."""


@contextmanager
def create(path: Path, subject: Subject, classes: Sequence[str]) -> Iterator[Paint]:
    """In hundredths, with a band for each class. Ground that was not seen is nodata."""

    def paint(window: Window, probabilities: NDArray[np.float32]) -> None:
        x, y, width, height = window
        values, block = (
            np.rint(probabilities * STEPS).astype(np.uint8),
            shapely.box(x, y, x + width, y + height),
        )
        if not subject.seen.covers(block):
            if not (seen := polygonal(subject.seen & block)):
                return
            unseen = features.geometry_mask([seen], (height, width), Affine.translation(x, y))
            values[:, unseen] = geotiffs.UNKNOWN
        dataset.write(values, window=windows.Window(*window))

    with geotiffs.create(path, subject.raster, geotiffs.whole(subject.raster), count=len(classes)) as dataset:
        dataset.descriptions, dataset.scales = classes, [1 / STEPS] * len(classes)
        yield paint
