"""Outlines with properties, as every vector format takes them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from shapely.geometry.base import BaseGeometry

from tilewise.raster.description import SceneDescription
from tilewise.raster.georeference import to_lonlat

FEATURES_AT_ONCE = 5000

Fields = Mapping[str, type]
"""Each property's name, and which of str, int, float, bool, datetime and list it is."""


class Feature(NamedTuple):
    outline: BaseGeometry
    properties: dict[str, Any]


@dataclass(frozen=True)
class Features:
    """Some of one scene's, in its pixels."""

    scene: SceneDescription
    items: Sequence[Feature]

    def placed(self) -> Iterator[Feature]:
        """In longitude and latitude if the scene has them."""
        for start in range(0, len(self.items), FEATURES_AT_ONCE):
            outlines, properties = zip(*self.items[start : start + FEATURES_AT_ONCE], strict=True)
            moved = to_lonlat(outlines, self.scene) if self.scene.georeferenced else outlines
            yield from map(Feature, moved, properties)
