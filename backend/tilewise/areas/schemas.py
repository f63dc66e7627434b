from typing import Annotated

from pydantic import Field

from tilewise.areas.terms import AreaKind
from tilewise.fields import Id, Input, Name, Outline, Output, Polygons

Kind = Annotated[AreaKind, Field(description="Work is limited to areas of interest, less exclusions.")]


class AreaIn(Input):
    name: Name
    kind: Kind = "interest"
    outline: Polygons = Field(
        description="The coordinates of a GeoJSON MultiPolygon: longitude and latitude, or a scene's pixels."
    )
    scene_id: Id | None = Field(default=None, description="The scene whose pixels the outline is in, if any.")


class AreasFromFile(Input):
    uploads: list[Id] = Field(
        min_length=1, max_length=20, description="GeoJSON, GeoPackage, or a Shapefile's parts or zip."
    )
    kind: Kind = "interest"
    name_field: Name | None = Field(default=None, description="By default `name`, or else the file's name.")
    crs: Name | None = Field(default=None, description="In place of the file's, such as EPSG:32631.")


class AreaOut(Output):
    id: int
    name: str
    kind: AreaKind
    scene_id: int | None = Field(description="Set if it lies on a scene that has no georeferencing.")
    outline: Polygons = Field(description="In that scene's pixels, or else in longitude and latitude.")


class AreaOnScene(Output):
    id: int
    name: str
    kind: AreaKind
    outline: Outline
