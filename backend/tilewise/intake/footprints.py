"""Which dates show the same ground."""

from collections.abc import Callable, Sequence

import shapely
from shapely.affinity import translate

from tilewise.intake.schemas import PlannedDate


class Footprints:
    def __init__(self, dates: Sequence[PlannedDate]) -> None:
        self._dates, self._tree = dates, shapely.STRtree([_outline(date) for date in dates])

    def near(self, date: PlannedDate) -> list[PlannedDate]:
        """The others whose bounds meet its own."""
        found = sorted(set(self._tree.query(_turns(date))[1].tolist()))
        return [self._dates[index] for index in found if self._dates[index] is not date]


def overlap(
    one: PlannedDate, other: PlannedDate, *, share: float, of: Callable[[float, float], float]
) -> bool:
    """Whether both are placed, and have in common this share of the `min` or the `max` of their areas."""
    turns, outline = _turns(one), _outline(other)
    shared = shapely.area(shapely.intersection(turns, outline)).sum()
    return bool(shared > 0 and shared >= share * of(turns[0].area, outline.area))


def _turns(date: PlannedDate) -> list[shapely.Geometry]:
    """A footprint may lie past the antimeridian."""
    outline = _outline(date)
    return [outline, translate(outline, xoff=-360), translate(outline, xoff=360)]


def _outline(date: PlannedDate) -> shapely.Geometry:
    return shapely.make_valid(shapely.Polygon(date.raster.footprint))
