"""Reading GeoJSON, GeoPackage and Shapefile. GDAL never sees GeoJSON, in which it would follow links."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any, Literal

import numpy as np
import shapely
from rasterio.crs import CRS
from shapely.errors import ShapelyError
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from tilewise.errors import InvalidInputError
from tilewise.exchange import ogr
from tilewise.exchange.archives import unpacked
from tilewise.exchange.documents import read_json
from tilewise.exchange.names import suffix_of
from tilewise.exchange.repair import MAX_POINTS, TOO_MANY_POINTS, Geometries, repaired
from tilewise.exchange.reprojection import in_degrees, reprojected
from tilewise.raster.source import Source
from tilewise.raster.systems import parse_crs

PIXELS = "pixels"
"""What a user states as the CRS of coordinates in scene pixels."""
NO_GEOMETRY = "It has no geometry, or one with no area."

_PIXEL_LAYER = "_pixels"


@dataclass(frozen=True)
class Layer:
    file: str
    name: str
    """In a GeoPackage; else the file's stem."""
    space: Literal["lonlat", "pixels", "unstated"]
    """Unstated coordinates have no CRS, and are too large to be degrees."""
    geometries: Geometries
    """Valid, of any type. None for those in `faults`."""
    properties: list[dict[str, Any]]
    faults: dict[int, str]
    """Why a feature has no geometry, by its place."""
    numbers: Sequence[int]
    """Each feature's, in its file, from 1."""

    def feature_name(self, place: int) -> str:
        within = f" in {self.name}" if suffix_of(self.file) == ".gpkg" else ""
        return f"Feature {self.numbers[place]}{within} of {self.file}"

    def from_crs(self, crs: CRS) -> "Layer":
        geometries, faults = repaired(reprojected(self.geometries, crs, owner=self.file))
        return replace(self, space="lonlat", geometries=geometries, faults=faults | self.faults)


def read_vectors(sources: Sequence[Source], *, crs: str | None = None) -> list[Layer]:
    """Every layer of some files and zip archives. A user's `crs` goes before any that a file states."""
    with unpacked(sources) as files:
        layers = binary_layers(files, crs=crs)
        for file in files:
            if suffix_of(file.name) in (".geojson", ".json"):
                layers += geojson_layers(read_json(file), file=file.name, crs=crs)
    if not layers:
        raise InvalidInputError(
            f"{', '.join(source.name for source in sources)} holds no layer of features. "
            "Give GeoJSON, a GeoPackage or a Shapefile."
        )
    return layers


def binary_layers(files: Sequence[Source], *, crs: str | None) -> list[Layer]:
    """Those of the GeoPackages and Shapefiles among some files."""
    tables: list[tuple[str, ogr.Table]] = []
    shapefiles: dict[str, dict[str, Source]] = defaultdict(dict)
    for file in files:
        if (suffix := suffix_of(file.name)) == ".gpkg":
            tables += [(file.name, table) for table in ogr.read_geopackage(file)]
        elif suffix in ogr.SHAPEFILE_PARTS:
            shapefiles[file.name[: -len(suffix)].casefold()][suffix] = file
    for parts in shapefiles.values():
        if parts.keys() & {".shp", ".shx", ".dbf"}:  # an image may have a .prj too
            table = ogr.read_shapefile(parts)
            tables.append((parts[".shp"].name, table))
    layers = []
    for name, table in tables:
        stated = crs or table.crs
        if table.crs is None and table.name.endswith(_PIXEL_LAYER):
            # These have y negated, so that a GIS lays them over the image.
            upright = shapely.transform(table.geometries, lambda points: points * (1, -1) + 0.0)
            table, stated = (
                replace(table, name=table.name.removesuffix(_PIXEL_LAYER), geometries=upright),
                PIXELS,
            )
        layers.append(_layer(name, table, stated, {}, range(1, len(table.properties) + 1)))
    return layers


def geojson_layers(content: Any, *, file: str, crs: str | None) -> list[Layer]:
    """One layer, and another if some features have only a `pixel_geometry`."""
    features = _features_of(content, file)
    in_pixels = str(content.get("coordinate_space")).startswith("scene pixels")
    stated = PIXELS if in_pixels else crs or _crs_member(content, file)
    by_system: dict[str | None, list[tuple[int, Any, dict[str, Any]]]] = defaultdict(list)
    for number, feature in enumerate(features, start=1):
        properties = feature["properties"] if isinstance(feature.get("properties"), dict) else {}
        if feature.get("geometry") is None and properties.get("pixel_geometry"):
            by_system[PIXELS].append((number, properties["pixel_geometry"], properties))
        else:
            by_system[stated].append((number, feature.get("geometry"), properties))
    layers = []
    for system, own in (by_system or {stated: []}).items():
        faults: dict[int, str] = {}
        geometries = np.array(list(_shapes([geometry for _, geometry, _ in own], faults)), dtype=object)
        table = ogr.Table("", system, geometries, [properties for *_, properties in own])
        layers.append(_layer(file, table, system, faults, [number for number, *_ in own]))
    return layers


def _layer(
    file: str, table: ogr.Table, crs: str | None, faults: dict[int, str], numbers: Sequence[int]
) -> Layer:
    geometries, unmended = repaired(table.geometries)
    absent = np.flatnonzero(shapely.is_missing(geometries) | shapely.is_empty(geometries))
    geometries[absent] = None
    faults = dict.fromkeys(absent.tolist(), NO_GEOMETRY) | unmended | faults
    name = table.name or PureWindowsPath(file).stem
    layer = Layer(file, name, "unstated", geometries, table.properties, faults, numbers)
    if crs is None:
        return replace(layer, space="lonlat") if in_degrees(geometries) else layer
    if crs.casefold() == PIXELS:
        return replace(layer, space="pixels")
    return layer.from_crs(parse_crs(crs, owner=file))


def _features_of(content: Any, file: str) -> list[dict[str, Any]]:
    if isinstance(content, dict):
        if content.get("type") == "Feature":
            return [content]
        if "coordinates" in content or "geometries" in content:
            return [{"geometry": content}]
        features = content.get("features")
        if isinstance(features, list) and all(isinstance(feature, dict) for feature in features):
            return features
    raise InvalidInputError(f"{file} is not GeoJSON: it holds no features. Export a FeatureCollection.")


def _crs_member(content: dict[str, Any], file: str) -> str | None:
    """From before RFC 7946, and still written by GDAL."""
    match content.get("crs"):
        case None:
            return None
        case {"properties": {"name": str(name)}} | str(name):
            return name
        case {"properties": {"code": code}}:
            return f"EPSG:{code}"
    raise InvalidInputError(
        f"{file} does not name its CRS, and a link to one is not followed. State it, such as EPSG:32631."
    )


def _shapes(geometries: list[Any], faults: dict[int, str]) -> Iterator[BaseGeometry | None]:
    for place, geometry in enumerate(geometries):
        found = None
        try:
            if geometry and _points_in(geometry.get("coordinates")) > MAX_POINTS:
                faults[place] = TOO_MANY_POINTS
            elif geometry:
                found = shape(geometry)
        except (
            ShapelyError,
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            OverflowError,
            RecursionError,
        ):
            faults[place] = "Its geometry is not well-formed GeoJSON. Export it again."
        yield found


def _points_in(coordinates: Any) -> int:
    if not coordinates or not isinstance(coordinates[0], list):
        return 0
    is_ring = not coordinates[0] or not isinstance(coordinates[0][0], list)
    return len(coordinates) if is_ring else sum(map(_points_in, coordinates))
