"""The places that the table reports on, and measuring them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio import warp
from shapely import MultiPolygon
from shapely.geometry.base import BaseGeometry

from tilewise.areas.reach import Placed
from tilewise.areas.tables import Area
from tilewise.predictions.ground import Subject, position_of
from tilewise.predictions.outcomes import MODEL, View
from tilewise.raster.description import SceneDescription
from tilewise.raster.georeference import to_lonlat
from tilewise.raster.grid import LONLAT
from tilewise.raster.outlines import polygonal

_EQUAL_AREA = "EPSG:6933"
_STRAIGHT_PIXELS = 256
"""Longer edges bend in longitude and latitude."""

Geometries = NDArray[np.object_]


@dataclass(frozen=True)
class Sighting:
    """A view in longitude and latitude, or else in its scene's pixels, with no more than counting needs."""

    scene: str
    class_name: str
    answered: bool
    ground: MultiPolygon
    shapes: Geometries
    """Changed ground, or a box around each object."""
    positions: Geometries
    by_people: NDArray[np.bool_]


@dataclass(frozen=True)
class Visit:
    """One scene's sightings."""

    scene: str
    site: str
    dates: tuple[str | None, ...]
    on_earth: bool
    shifted: bool
    footprint: MultiPolygon
    areas: Sequence[Placed]
    """Its own, if it is in pixels."""
    sightings: Sequence[Sighting]

    @classmethod
    def of(cls, subject: Subject, views: Sequence[View]) -> Self:
        raster = subject.raster
        moments = [*(date.acquired for date in raster.dates[:-1]), subject.acquired_at]
        return cls(
            subject.name,
            subject.site or subject.name,
            tuple(moment.date().isoformat() if moment else None for moment in moments),
            raster.georeferenced,
            bool(raster.registration and raster.registration.flagged),
            polygonal(_placed([shapely.box(0, 0, raster.width, raster.height)], raster)[0]),
            () if raster.georeferenced else subject.reach.areas,
            [_sighting(view, subject) for view in views],
        )


@dataclass(frozen=True)
class Zone:
    name: str
    on_earth: bool
    outline: BaseGeometry
    visits: Sequence[Visit]
    """Those that may have seen it."""

    def measure(self, ground: BaseGeometry) -> float:
        """In square metres, or else in pixels."""
        if not self.on_earth or ground.is_empty:
            return float(ground.area)
        flat = shapely.transform(ground, lambda p: np.column_stack(warp.transform(LONLAT, _EQUAL_AREA, *p.T)))
        return float(flat.area)


def zones(areas: Sequence[Area], visits: Sequence[Visit]) -> Iterator[Zone]:
    """The areas of interest, or where there are none the sites, less the exclusions.

    Scenes with no georeferencing cannot be laid over each other, so each is its own ground.
    """
    placed = [visit for visit in visits if visit.on_earth]
    wanted, unwanted = _sorted_out([area for area in areas if area.scene_id is None])
    footprints = shapely.STRtree([visit.footprint for visit in placed])
    for name, outline in wanted.items() if placed else ():
        near = [placed[place] for place in sorted(footprints.query(outline, "intersects"))]
        yield Zone(name, True, outline - unwanted, near)
    sites = defaultdict(list)
    for visit in () if wanted else placed:
        sites[visit.site].append(visit)
    for name, own in sites.items():
        yield Zone(name, True, shapely.union_all([visit.footprint for visit in own]) - unwanted, own)
    for visit in visits:
        if not visit.on_earth:
            wanted, unwanted = _sorted_out(visit.areas)
            for name, outline in (wanted or {visit.site: visit.footprint}).items():
                yield Zone(name, False, outline - unwanted, [visit])


def _sorted_out(areas: Sequence[Area | Placed]) -> tuple[dict[str, MultiPolygon], BaseGeometry]:
    excluded = shapely.union_all(
        [MultiPolygon(), *(area.outline for area in areas if area.kind == "exclusion")]
    )
    return {area.name: area.outline for area in areas if area.kind == "interest"}, excluded


def _sighting(view: View, subject: Subject) -> Sighting:
    raster, outlines = subject.raster, [feature.outline for feature in view.features]
    shapes = outlines if len(raster.dates) > 1 else [outline.oriented_envelope for outline in outlines]
    return Sighting(
        subject.name,
        view.class_name,
        view.answered,
        polygonal(_placed([view.ground], raster)[0]),
        _placed(shapes, raster),
        _placed([position_of(outline) for outline in outlines], raster),
        np.array([feature.properties["source"] != MODEL for feature in view.features], np.bool_),
    )


def _placed(geometries: list[Any], raster: SceneDescription) -> Geometries:
    given = np.array(geometries, object)
    if not raster.georeferenced:
        return given
    moved = np.array(to_lonlat(shapely.segmentize(given, _STRAIGHT_PIXELS), raster), object)
    return np.asarray(shapely.make_valid(moved, method="structure", keep_collapsed=False))
