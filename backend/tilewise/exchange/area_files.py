"""Areas from a vector file."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PureWindowsPath

import shapely
from pydantic import TypeAdapter, ValidationError
from shapely import MultiPolygon
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from tilewise.areas.tables import Area
from tilewise.areas.terms import AreaKind
from tilewise.errors import InvalidInputError
from tilewise.exchange.vectors import Layer, read_vectors
from tilewise.fields import Name
from tilewise.raster.georeference import WORLD
from tilewise.raster.outlines import polygonal
from tilewise.raster.source import Source

_NAME = TypeAdapter(Name)


def areas_in(
    sources: Sequence[Source], *, kind: AreaKind, name_field: str | None = None, crs: str | None = None
) -> list[Area]:
    """Polygons of one name make one area. Any feature that cannot be one refuses the whole file."""
    parts = defaultdict(list)
    for layer in read_vectors(sources, crs=crs):
        if layer.space != "lonlat":
            raise InvalidInputError(
                f"{layer.file} states no CRS, and is not in longitude and latitude. Name its CRS."
            )
        field = _naming_field(layer, name_field)
        for place, geometry in enumerate(layer.geometries):
            if geometry is None or geometry.area == 0:
                cause = layer.faults.get(place, "It has no area. Buffer points and lines into polygons.")
                raise InvalidInputError(f"{layer.feature_name(place)}: {cause}")
            parts[_name_of(layer, place, field)].append(geometry)
    if not parts:
        raise InvalidInputError(f"{sources[0].name} holds no polygon.")
    return [Area(name=name, kind=kind, outline=_on_world(own)) for name, own in parts.items()]


def _on_world(parts: Sequence[BaseGeometry]) -> MultiPolygon:
    """Cut at the antimeridian, as the predictions that are counted in it are."""
    whole = polygonal(shapely.union_all(parts))
    if WORLD.covers(whole):
        return whole
    return polygonal(shapely.union_all([translate(whole, xoff=turn) & WORLD for turn in (-360, 0, 360)]))


def _naming_field(layer: Layer, wanted: str | None) -> str | None:
    fields = {field.casefold(): field for properties in layer.properties for field in properties}
    if wanted and wanted.casefold() not in fields:
        raise InvalidInputError(
            f"{layer.file} has no field {wanted}. Its fields are: {', '.join(fields.values()) or 'none'}."
        )
    return fields.get((wanted or "name").casefold())


def _name_of(layer: Layer, place: int, field: str | None) -> str:
    given = layer.properties[place].get(field) if field else None
    name = " ".join(("" if given is None else str(given)).split()) or PureWindowsPath(layer.name).name
    try:
        return _NAME.validate_python(name)
    except ValidationError as error:
        raise InvalidInputError(
            f"{layer.feature_name(place)} has a name that is too long or not text. Use another field."
        ) from error
