"""Which dates are before and after of the same ground, by their names, or by footprint and time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cmp_to_key
from itertools import groupby, pairwise
from typing import NamedTuple

from tilewise.intake import names
from tilewise.intake.footprints import Footprints, overlap
from tilewise.intake.schemas import PlannedDate

Pair = tuple[PlannedDate, PlannedDate]

_SHARED_GROUND = 0.25
"""Of the smaller footprint. Neighbouring sheets of a mosaic share a margin, and are no pair."""


class Stated(NamedTuple):
    """What the user said of a file, by giving it under --before or --after."""

    side: int
    path: str
    """Within the folder that was given."""


class _Time(NamedTuple):
    day: str
    side: int

    def is_before(self, other: "_Time") -> bool:
        if self.side or other.side:
            return self.side < 0 < other.side
        known = min(len(self.day), len(other.day))
        return self.day[:known] < other.day[:known]


class Pairing:
    def __init__(self, stated: Mapping[str, Stated]) -> None:
        self._stated = stated

    def by_name(self, dates: Sequence[PlannedDate]) -> list[Pair]:
        """A series pairs each date with the next."""
        if [self._stated_side(date) for date in self.in_order(dates[:3])] == [-1, 1]:
            before, after = self.in_order(dates)
            return [(before, after)]
        pairs: list[Pair] = []
        for likeness in names.LIKENESSES:
            alike = defaultdict(list)
            for date in unpaired(dates, pairs):
                alike[names.words(likeness(self._path(date)))].append(date)
            pairs += [pair for group in alike.values() if len(group) > 1 for pair in self._among(group)]
        return pairs

    def by_footprint(self, dates: Sequence[PlannedDate], *, wanting: Sequence[PlannedDate]) -> list[Pair]:
        """Each date with the latest earlier ones of its ground, where either still wants a partner."""
        alone, pairs = {id(date) for date in wanting}, []
        times = {id(date): _Time(_day(date), self._side(date)) for date in dates}
        timed = [date for date in dates if any(times[id(date)])] if alone else []
        ground = Footprints(timed)
        for after in timed:
            earlier = [date for date in ground.near(after) if times[id(date)].is_before(times[id(after)])]
            earlier.sort(key=lambda date: times[id(date)].day, reverse=True)
            for _, same_day in groupby(earlier, key=lambda date: times[id(date)].day):
                if latest := [date for date in same_day if _share_ground(date, after)]:
                    pairs += [(before, after) for before in latest if alone & {id(before), id(after)}]
                    break
        return pairs

    def in_order(self, dates: Sequence[PlannedDate]) -> list[PlannedDate]:
        return sorted(dates, key=cmp_to_key(self._compare))

    def _among(self, alike: list[PlannedDate]) -> list[Pair]:
        marked = [date for date in alike if self._side(date)]
        # A third file beside a before and an after is probably their mask.
        dates = self.in_order(marked if len(marked) == 2 else alike)
        pairs = list(pairwise(dates))
        if len(dates) > 2 and any(_lie_apart(*pair) for pair in pairs):
            return []
        return [
            (before, after)
            for before, after in pairs
            if self._compare(before, after)
            and not (self._side(before) and self._side(before) == self._side(after))
            and names.stem(before.path) != names.stem(after.path)  # x.png is the mask of x.tif
        ]

    def _compare(self, one: PlannedDate, other: PlannedDate) -> int:
        """By the words before and after, then the metadata, then dates in names. Zero if nothing tells."""
        first, second = one.raster.acquired, other.raster.acquired
        by_metadata = (first > second) - (first < second) if first and second else 0
        digits, others = names.date_digits(one.path), names.date_digits(other.path)
        return self._side(one) - self._side(other) or by_metadata or (digits > others) - (digits < others)

    def _stated_side(self, date: PlannedDate) -> int:
        stated = self._stated.get(date.parts[0])
        return stated.side if stated else 0

    def _side(self, date: PlannedDate) -> int:
        return self._stated_side(date) or names.side(date.path)

    def _path(self, date: PlannedDate) -> str:
        stated = self._stated.get(date.parts[0])
        return names.in_folders(date.path, stated.path.count("/")) if stated else date.path


def unpaired(dates: Sequence[PlannedDate], pairs: Sequence[Pair]) -> list[PlannedDate]:
    taken = {id(date) for pair in pairs for date in pair}
    return [date for date in dates if id(date) not in taken]


def _day(date: PlannedDate) -> str:
    acquired = date.raster.acquired
    return f"{acquired:%Y%m%d}" if acquired else names.fullest_date(date.path)


def _lie_apart(one: PlannedDate, other: PlannedDate) -> bool:
    placed = one.raster.footprint and other.raster.footprint
    return bool(placed) and not _share_ground(one, other)


def _share_ground(one: PlannedDate, other: PlannedDate) -> bool:
    return overlap(one, other, share=_SHARED_GROUND, of=min)
