"""Features as GeoJSON (RFC 7946), piece by piece."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import shapely
from pydantic_core import to_json

from tilewise.exports.features import FEATURES_AT_ONCE, Feature, Features


def encode(parts: Iterable[Features], *, name: str, on_earth: bool) -> Iterator[bytes]:
    """In longitude and latitude if `on_earth`, as when any scene is georeferenced; otherwise in pixels."""
    space = "longitude and latitude" if on_earth else "scene pixels, with y down: there is no georeferencing"
    yield to_json({"type": "FeatureCollection", "name": name, "coordinate_space": space})[:-1]
    yield b',"features":['
    separator = b"\n"
    for part in parts:
        stray = on_earth and not part.scene.georeferenced
        encoded = (_encode(feature, stray=stray) for feature in part.placed())
        while some := b",\n".join(islice(encoded, FEATURES_AT_ONCE)):
            yield separator + some
            separator = b",\n"
    yield b"\n]}\n"


def write(path: Path, parts: Iterable[Features], *, name: str, on_earth: bool) -> None:
    with path.open("wb") as file:
        file.writelines(encode(parts, name=name, on_earth=on_earth))


def _encode(feature: Feature, *, stray: bool) -> bytes:
    geometry, properties = shapely.to_geojson(feature.outline), feature.properties
    if stray:  # pixels among degrees would land somewhere wrong
        geometry, properties = "null", properties | {"pixel_geometry": json.loads(geometry)}
    return b'{"type":"Feature","geometry":%b,"properties":%b}' % (geometry.encode(), to_json(properties))
