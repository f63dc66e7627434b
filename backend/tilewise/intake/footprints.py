"""Which dates show the same ground."""

from collections.abc import Callable, Sequence

import shapely
from shapely.affinity import translate

from tilewise.intake.schemas import PlannedDate


def overlapping(
    some: Sequence[PlannedDate],
    others: Sequence[PlannedDate],
    *,
    share: float,
    of: Callable[[float, float], float],
) -> list[tuple[PlannedDate, PlannedDate]]:
    """The pairs that have in common this share of the `min` or the `max` of their areas."""
    outlines = [_outline(date) for date in others]
    tree, found = shapely.STRtree(outlines), []
    for date in some:
        for turn in (0, -360, 360):  # a footprint may lie past the antimeridian
            own = translate(_outline(date), xoff=turn)
            for index in sorted(tree.query(own).tolist()):
                shared = (own & outlines[index]).area
                if others[index] is not date and shared >= share * of(own.area, outlines[index].area):
                    found.append((date, others[index]))
    return found


def _outline(date: PlannedDate) -> shapely.Geometry:
    return shapely.make_valid(shapely.Polygon(date.raster.footprint))
