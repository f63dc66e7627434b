"""Value types that every subject's schemas share."""

from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

MAX_ID = 2**31 - 1

_MOST_FIELDS = 100

Id = Annotated[int, Field(ge=1, le=MAX_ID)]
Revision = Annotated[int, Field(ge=0, le=MAX_ID)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]*$"),
]
Prose = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]


def _in_our_time(moment: datetime) -> datetime:
    """At the calendar's ends, a change of time zone overflows."""
    if not 1800 <= moment.year <= 2200:
        raise ValueError("its year is not between 1800 and 2200")
    return moment


Moment = Annotated[AwareDatetime, AfterValidator(_in_our_time)]


def _as_coordinates(value: Any) -> Any:
    if not hasattr(value, "geoms"):
        return value
    from tilewise.raster.outlines import outline_coordinates  # here, so that the client loads no GDAL

    return outline_coordinates(value)


Point = Annotated[list[float], Field(min_length=2, max_length=2)]
# A report of every fault would take a thousand times the memory of the request.
_Ring = Annotated[list[Point], Field(fail_fast=True)]
_Polygon = Annotated[list[_Ring], Field(fail_fast=True)]
Polygons = Annotated[list[_Polygon], Field(fail_fast=True), BeforeValidator(_as_coordinates)]
Outline = Annotated[
    Polygons, Field(description="The coordinates of a GeoJSON MultiPolygon, in scene pixels with y down.")
]


class Input(BaseModel):
    # A misspelt field would otherwise leave its default silently in force.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, given: Any) -> Any:
        """Or each unknown one would be reported, and anyone can send a million of them to sign in."""
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            raise ValueError(f"it has {len(given):,} fields, and takes only {', '.join(cls.model_fields)}")
        return given


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)


Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: int | None = Field(description="Pass as `after` to get the next page; null on the last one.")
