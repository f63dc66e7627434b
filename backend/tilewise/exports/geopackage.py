"""Features as the layers of a GeoPackage, some thousands at a time."""

import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio.raw
import shapely
from numpy.typing import NDArray

from tilewise.exports.features import FEATURES_AT_ONCE, Feature, Features, Fields

_UTC = 100
"""As GDAL numbers time zones."""
_IN_PIXELS = "In scene pixels, with y negated to lie over the image: these scenes have no georeferencing."


class GeoPackage:
    """The features of scenes with no georeferencing go in a twin of their layer, named `…_pixels`."""

    def __init__(self, path: Path, layers: Mapping[str, Fields], *, on_earth: bool) -> None:
        self._path, self._layers = path, layers
        self._waiting: dict[tuple[str, bool], list[Feature]] = {(name, on_earth): [] for name in layers}
        self._begun: set[str] = set()

    def add(self, layer: str, features: Features) -> None:
        on_earth = features.scene.georeferenced
        for feature in features.placed():
            waiting = self._waiting.setdefault((layer, on_earth), [])
            waiting.append(feature)
            if len(waiting) == FEATURES_AT_ONCE:
                self._write(layer, on_earth)

    def finish(self) -> None:
        for layer, on_earth in list(self._waiting):
            self._write(layer, on_earth)

    def _write(self, layer: str, on_earth: bool) -> None:
        features, fields = self._waiting.pop((layer, on_earth)), self._layers[layer]
        name = layer if on_earth else f"{layer}_pixels"
        outlines = np.array([feature.outline for feature in features], object)
        if not on_earth:
            outlines = shapely.transform(outlines, lambda points: points * (1, -1))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")
            pyogrio.raw.write(
                self._path,
                shapely.to_wkb(outlines),
                [_column([one.properties[key] for one in features], kind) for key, kind in fields.items()],
                list(fields),
                layer=name,
                driver="GPKG",
                geometry_type="MultiPolygon",
                promote_to_multi=True,
                crs="EPSG:4326" if on_earth else None,
                append=name in self._begun,
                dataset_options={"VERSION": "1.2"},  # of later ones, the QGIS of many desks warns
                layer_options={} if on_earth else {"DESCRIPTION": _IN_PIXELS},
                gdal_tz_offsets={
                    key: np.full(len(features), _UTC) for key, kind in fields.items() if kind is datetime
                },
            )
        self._begun.add(name)


@contextmanager
def create(path: Path, layers: Mapping[str, Fields], *, on_earth: bool) -> Iterator[GeoPackage]:
    package = GeoPackage(path, layers, on_earth=on_earth)
    yield package
    package.finish()


def _column(values: list[Any], kind: type) -> NDArray[Any]:
    if kind is datetime:
        return np.array([value and value.replace(tzinfo=None) for value in values], "datetime64[ms]")
    if kind is list:
        return np.array([json.dumps(value, ensure_ascii=False) for value in values], object)
    return np.array(values, object if kind is str else kind)
