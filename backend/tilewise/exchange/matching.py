"""Finding the scenes that labels are for, by name or by position."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import combinations
from urllib.parse import unquote

import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray
from rasterio.crs import CRS
from shapely import Polygon
from shapely.affinity import affine_transform, translate

from tilewise.errors import InvalidInputError
from tilewise.exchange.names import NameIndex, Window, split_tile_stem, stem_of
from tilewise.exchange.reading import Reading
from tilewise.exchange.repair import Geometries
from tilewise.exchange.truth import Entry
from tilewise.raster.description import SceneDescription
from tilewise.raster.georeference import footprint

NO_SUCH_SCENE = "No ingested scene has this name."

# Label Studio's prefix, Roboflow's suffix, and the usual endings of label files.
_ADDED = re.compile(r"^[0-9a-f]{8}(-|__)|_(jpe?g|png|tiff?)\.rf\.\w+$|[-_.](masks?|labels?|gt|truth)$")

Claims = dict[str, list[tuple[Entry, Window | None]]]
"""By scene name."""


@dataclass(frozen=True)
class Candidate:
    raster: SceneDescription
    date: date | None


class Scenes:
    def __init__(self, scenes: dict[str, Candidate], *, chosen: Sequence[str], every_date: bool) -> None:
        self._scenes, self._every_date = scenes, every_date
        self._index = NameIndex(scenes)
        self.chosen: set[str] = set()
        """Those that the user named, if any."""
        for name in chosen:
            if (found := self._index.find(name)) is None:
                raise InvalidInputError(f"No ingested scene is called {name}. Check its name in the list.")
            self.chosen.add(found)

    def named(self, name: str) -> tuple[str, Window | None] | None:
        for form in (name, unquote(name), _ADDED.sub("", stem_of(name))):
            if found := self._index.find(form):
                return found, None
            if (tile := split_tile_stem(stem_of(form))) and (found := self._index.find(tile[0])):
                return found, tile[1]
        return None

    def under(self, geometries: Geometries, *, owner: str) -> dict[str, NDArray[np.intp]]:
        """For each scene, the places of the geometries in longitude and latitude that reach it."""
        names, index = self._by_ground
        reached = defaultdict(list)
        for place, part in index.query(geometries, predicate="intersects").T.tolist():
            reached[names[part]].append(place)
        found = {name: np.unique(reached[name]) for name in sorted(reached)}
        if not self._every_date:
            self._check_one_date(found, owner)
        return found

    def ground(self, name: str) -> shapely.MultiPolygon:
        return self._grounds[name]

    def systems_around(self, geometries: Geometries) -> list[CRS]:
        """The scenes' own CRSs in which some of these coordinates lie on a scene."""
        stated, index = self._by_own_coordinates
        systems: list[CRS] = []
        for system in map(CRS.from_wkt, sorted({stated[place] for place in index.query(geometries)[1]})):
            systems += [] if system in systems else [system]
        return systems

    def is_georeferenced(self, name: str) -> bool:
        return self._scenes[name].raster.georeferenced

    @cached_property
    def _grounds(self) -> dict[str, shapely.MultiPolygon]:
        """Each footprint three times, a turn of the Earth apart, for geometries that pass ±180°."""
        placed = {name: one.raster for name, one in self._scenes.items() if one.raster.georeferenced}
        outlines: dict[str, Polygon] = {
            name: footprint(placed[name]) for name in placed.keys() & (self.chosen or placed)
        }
        return {
            name: shapely.MultiPolygon([translate(outlines[name], xoff=turn) for turn in (-360, 0, 360)])
            for name in sorted(outlines)
        }

    @cached_property
    def _by_ground(self) -> tuple[list[str], shapely.STRtree]:
        parts = [(name, part) for name, ground in self._grounds.items() for part in ground.geoms]
        return [name for name, _ in parts], shapely.STRtree([part for _, part in parts])

    @cached_property
    def _by_own_coordinates(self) -> tuple[list[str], shapely.STRtree]:
        """Each scene's CRS, and its outline in that."""
        stated, outlines = [], []
        for scene in (candidate.raster for candidate in self._scenes.values()):
            placement = scene.georeferencing
            if scene.georeferenced and placement.crs and placement.transform:
                to_ground = Affine(*placement.transform).to_shapely()
                stated.append(placement.crs)
                outlines.append(affine_transform(shapely.box(0, 0, scene.width, scene.height), to_ground))
        return stated, shapely.STRtree(outlines)

    def _check_one_date(self, found: dict[str, NDArray[np.intp]], owner: str) -> None:
        """Aircraft move, so what was seen on one date says nothing of another."""
        sharing = defaultdict(list)
        for name, places in found.items():
            for place in places.tolist():
                sharing[place].append(name)
        for first, second in sorted(
            {pair for names in set(map(tuple, sharing.values())) for pair in combinations(names, 2)}
        ):
            dates, grounds = zip(
                *((self._scenes[one].date, self._grounds[one]) for one in (first, second)), strict=True
            )
            if all(dates):
                differ = dates[0] != dates[1]
            else:  # neighbours in a mosaic overlap only a little
                differ = (grounds[0] & grounds[1]).area > min(ground.area for ground in grounds) / 2
            if differ:
                raise InvalidInputError(
                    f"{owner} lies on both {first} and {second}, which may show that ground on different "
                    "dates. Name the scenes that it is for, or state that it holds for every date."
                )


def match(entries: Iterable[Entry], scenes: Scenes, reading: Reading) -> Claims:
    claims: dict[tuple[str, Window | None, str], list[Entry]] = defaultdict(list)
    matched: Claims = defaultdict(list)
    for entry in entries:
        try:
            if place := scenes.named(entry.name):
                claims[*place, entry.format].append(entry)
            elif ground := entry.locate():
                under = scenes.under(np.array([ground]), owner=entry.name)
                if not under:
                    raise InvalidInputError("No ingested scene has this name, or lies on its ground.")
                for name in under:
                    matched[name].append((entry, None))
            else:
                raise InvalidInputError(NO_SUCH_SCENE)
        except InvalidInputError as error:
            reading.leave_out(entry.name, error)
    for (name, window, _), own in claims.items():
        if len(rivals := dict.fromkeys(entry.name for entry in own)) > 1:
            reading.leave_out(" and ".join(rivals), f"Each matches the scene {name}. Import only one.")
        else:
            matched[name] += [(entry, window) for entry in own]
    if others := scenes.chosen and matched.keys() - scenes.chosen:
        reading.note(f"Scenes that have labels but were not named, and are passed over: {len(others):,}.")
    return {name: own for name, own in matched.items() if name in (scenes.chosen or matched)}
