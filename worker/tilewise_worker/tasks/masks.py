"""Between outlines and the masks that learning takes and gives."""

from shapely import MultiPolygon

from tilewise.raster.outlines import rasterise, trace_smoothly
from tilewise_worker.learning.interface import ObjectMask


def object_mask(class_index: int, outline: MultiPolygon) -> ObjectMask:
    return ObjectMask(class_index, *rasterise(outline))


def outline_of(mask: ObjectMask) -> MultiPolygon:
    return trace_smoothly(mask.x, mask.y, mask.pixels)
