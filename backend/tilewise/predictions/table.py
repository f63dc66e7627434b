"""Counts or changed area for each area and date, with the share of it that was observed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import shapely
from shapely import MultiPolygon
from shapely.geometry.base import BaseGeometry

from tilewise.areas.tables import Area
from tilewise.labelling.objects import duplicates
from tilewise.predictions.zones import Sighting, Visit, Zone, zones
from tilewise.projects.terms import Kind
from tilewise.raster.outlines import polygonal

Row = dict[str, Any]

_SLIVER = 1e-7
"""A centimetre, in degrees. Reprojection leaves less of a scene than this in an area that it borders."""
_OBSERVED = ["observed_share", "observed_area", "whole_area", "unit", "scenes"]
COLUMNS: dict[Kind, list[str]] = {
    "objects": ["area", "date", "class", "count", "count_by_people", *_OBSERVED],
    "change": ["area", "before", "after", "changed_area", "changed_area_by_people", *_OBSERVED],
}


def rows(kind: Kind, classes: Sequence[str], areas: Sequence[Area], visits: Sequence[Visit]) -> Iterator[Row]:
    """Where nothing was observed there is no figure, which is not a zero."""
    for zone in zones(areas, visits):
        shapely.prepare(zone.outline)
        whole = zone.measure(zone.outline)
        for own in _by_date(zone.visits) or [[]]:
            dates = own[0].dates if own else (None, None)
            for name in classes:
                sightings = [one for visit in own for one in visit.sightings if one.class_name == name]
                seen, amounts = _tally(zone, sightings, kind)
                observed = zone.measure(seen)
                which = [dates[0], name] if kind == "objects" else dates
                figures = [round(amount, 1) if observed else None for amount in amounts]
                share = min(float(f"{observed / whole:.4g}"), 1.0) if observed else 0.0
                extent = [share, round(observed, 1), round(whole, 1), "m²" if zone.on_earth else "pixels"]
                cells = [zone.name, *which, *figures, *extent, [visit.scene for visit in own]]
                yield dict(zip(COLUMNS[kind], cells, strict=True))


def _by_date(visits: Sequence[Visit]) -> list[list[Visit]]:
    """Scenes of no known date may be years apart, so they are never joined."""
    groups: dict[tuple[str, ...], list[Visit]] = defaultdict(list)
    for visit in visits:
        days = tuple(day or "unknown" for day in reversed(visit.dates))
        groups[days if all(visit.dates) else (*days, visit.scene)].append(visit)
    return [groups[key] for key in sorted(groups)]


def _tally(zone: Zone, sightings: Sequence[Sighting], kind: Kind) -> tuple[BaseGeometry, list[float]]:
    """Ground that several scenes show counts once: as people answered for it, or else as the first saw it."""
    taken = MultiPolygon()
    counted: dict[str, list[BaseGeometry]] = defaultdict(list)
    amounts: list[float] = [0, 0]
    for one in sorted(sightings, key=lambda one: not one.answered):
        if kind == "objects":
            shapely.prepare(taken)
            new = shapely.intersects(zone.outline, one.positions) & ~shapely.intersects(taken, one.positions)
            elsewhere = [shape for scene, own in counted.items() if scene != one.scene for shape in own]
            # An object that one scene's edge cuts through has its middle in another place on the next.
            new[[place for place, _ in duplicates(list(one.shapes), elsewhere)]] = False
            counted[one.scene].extend(one.shapes[new])
            found: list[float] = [int(new.sum()), int((new & one.by_people).sum())]
        else:
            near = one.shapes[shapely.intersects(zone.outline, one.shapes)]
            area = zone.measure(polygonal(shapely.union_all(near) & zone.outline) - taken)
            found = [area, area * one.answered]
        amounts = [amount + more for amount, more in zip(amounts, found, strict=True)]
        taken = polygonal(taken | polygonal(one.ground & zone.outline))
    return MultiPolygon([part for part in taken.geoms if part.area > _SLIVER * part.length]), amounts
