"""What adding some uploads would come to, from their headers."""

import math
from collections.abc import Sequence
from statistics import median

from tilewise.imagery.schemas import EstimateOut
from tilewise.projects.terms import Kind
from tilewise.raster.delivery import Delivery
from tilewise.raster.inspection import plan_scene

STORED_SHARE = 0.8
"""Of the pixels' raw size, once compressed and given overviews."""
PIXELS_A_SECOND: dict[Kind, float] = {"objects": 4e6, "change": 0.5e6}
"""From upload to first round, on two cores."""


def estimate(
    scenes: Sequence[Sequence[Delivery]], *, kind: Kind, tile_size: int, resolution: float | None
) -> EstimateOut:
    plans = [plan_scene(sources, resolution=resolution) for sources in scenes]
    own = [plan.own_metres_per_pixel for plan in plans if plan.own_metres_per_pixel]
    working = [plan.grid.metres_per_pixel for plan in plans if plan.grid.metres_per_pixel]
    return EstimateOut(
        tiles=sum(math.ceil(p.grid.width / tile_size) * math.ceil(p.grid.height / tile_size) for p in plans),
        bytes=round(STORED_SHARE * sum(p.grid.width * p.grid.height * p.bytes_per_pixel for p in plans)),
        seconds=math.ceil(sum(p.grid.width * p.grid.height for p in plans) / PIXELS_A_SECOND[kind]),
        tile_metres=tile_size * median(working) if working else None,
        # One that a scene really has, so that most need no resampling.
        suggested_resolution=float(f"{sorted(own)[len(own) // 2]:.2g}") if own else None,
    )
