"""Between outlines and the masks that learning takes and gives."""

import math

import shapely
from shapely import MultiPolygon

from tilewise.raster.outlines import rasterise, trace_smoothly
from tilewise_worker.learning.interface import ObjectMask
from tilewise_worker.learning.objects.masks import Box


def object_mask(class_index: int, outline: MultiPolygon, *, is_box: bool = False) -> ObjectMask:
    if is_box:
        first, second = shapely.get_coordinates(shapely.oriented_envelope(outline))[:2]
        return Box(class_index, *rasterise(outline), angle=math.atan2(*(second - first)[::-1]))
    return ObjectMask(class_index, *rasterise(outline))


def outline_of(mask: ObjectMask) -> MultiPolygon:
    return trace_smoothly(mask.x, mask.y, mask.pixels)
