"""Outlines as learning takes them."""

from shapely import MultiPolygon

from tilewise.raster.outlines import rasterise
from tilewise_worker.learning.interface import ObjectMask


def object_mask(class_index: int, outline: MultiPolygon) -> ObjectMask:
    return ObjectMask(class_index, *rasterise(outline))
