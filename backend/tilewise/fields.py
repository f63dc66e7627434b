"""Value types that every subject's schemas share."""

from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

MAX_ID = 2**31 - 1

Id = Annotated[int, Field(ge=1, le=MAX_ID)]
Revision = Annotated[int, Field(ge=0, le=MAX_ID)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]*$"),
]
Prose = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]


def _as_coordinates(value: Any) -> Any:
    if not hasattr(value, "geoms"):
        return value
    from tilewise.raster.outlines import outline_coordinates  # here, so that the client loads no GDAL

    return outline_coordinates(value)


Point = Annotated[list[float], Field(min_length=2, max_length=2)]
Polygons = Annotated[list[list[list[Point]]], BeforeValidator(_as_coordinates)]
Outline = Annotated[
    Polygons, Field(description="The coordinates of a GeoJSON MultiPolygon, in scene pixels with y down.")
]


class Input(BaseModel):
    # A misspelt field would otherwise leave its default silently in force.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)


Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: int | None = Field(description="Pass as `after` to get the next page; null on the last one.")
