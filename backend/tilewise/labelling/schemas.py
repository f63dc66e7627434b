from datetime import datetime
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import BeforeValidator, Field, model_validator
from shapely import MultiPolygon

from tilewise.fields import Id, Input, Name, Output, Revision
from tilewise.labelling.tables import Answer, Conflict, LabelSource, Outcome, SkipReason
from tilewise.projects.schemas import Classes
from tilewise.raster.outlines import outline_coordinates

MAX_EDITS = 2_000


def _as_coordinates(value: Any) -> Any:
    return outline_coordinates(value) if isinstance(value, MultiPolygon) else value


Point = Annotated[list[float], Field(min_length=2, max_length=2)]
Outline = Annotated[
    list[list[list[Point]]],
    BeforeValidator(_as_coordinates),
    Field(description="The coordinates of a GeoJSON MultiPolygon, in scene pixels with y down."),
]


class EditIn(Input):
    object_id: UUID = Field(description="For a new object, one that the client makes.")
    based_on: Revision = Field(
        default=0, description="The object's revision as it was shown; 0 if it is new."
    )
    class_name: Name
    outline: Outline | None = Field(description="Null removes the object.")


class LabelIn(Input):
    id: UUID = Field(description="Made by the client. Sending the same id again stores nothing new.")
    tile_id: Id
    based_on: Revision = Field(description="The tile's revision as it was shown.")
    answer: Answer = Field(description="`outlined` certifies that every object in the tile is drawn, if any.")
    skip_reason: SkipReason | None = None
    classes: Classes | None = Field(
        default=None, description="The classes asked for; by default the project's."
    )
    seconds: float | None = Field(default=None, ge=0, description="Time spent on the tile.")
    edits: list[EditIn] = Field(default=[], max_length=MAX_EDITS)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if (self.answer == "skipped") != (self.skip_reason is not None):
            raise ValueError("a skip takes a skip_reason, and no other answer does")
        if self.edits and self.answer != "outlined":
            raise ValueError("only the answer 'outlined' takes edits")
        if len({edit.object_id for edit in self.edits}) < len(self.edits):
            raise ValueError("two edits name the same object")
        return self


class EditOut(Output):
    object_id: UUID
    based_on: int
    class_name: str
    outline: Outline | None
    outcome: Outcome
    merged_into: UUID | None


class LabelOut(Output):
    id: UUID = Field(validation_alias="client_id")
    tile_id: int
    user_id: int | None
    source: LabelSource
    answer: Answer
    skip_reason: SkipReason | None
    classes: list[str]
    based_on: int
    applied: bool = Field(description="False if it is kept as a conflict, and overwrote nothing.")
    conflict: Conflict | None
    revision: int | None
    spent: bool
    round_id: int | None
    created_at: datetime
    edits: list[EditOut]


class ObjectOut(Output):
    id: UUID
    revision: int
    class_name: str
    outline: Outline


class SuggestionsIn(Input):
    count: int | None = Field(default=None, ge=1, le=10_000, description="By default, one batch.")
    difference: float = Field(
        default=0.02, ge=0, lt=1, description="In grey from 0 to 1, for a pixel to differ."
    )
    share: float = Field(
        default=0.1, ge=0, lt=1, description="Of pixels that differ, for a tile to have changed."
    )
