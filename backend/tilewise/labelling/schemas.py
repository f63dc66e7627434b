from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import AfterValidator, AliasChoices, Field, model_validator

from tilewise.fields import Id, Input, Name, Outline, Output, Point, Revision
from tilewise.labelling.terms import Answer, Conflict, LabelSource, Origin, Outcome, SkipReason
from tilewise.projects.schemas import Classes

MAX_EDITS = 2_000


Seconds = Annotated[float, Field(ge=0), AfterValidator(lambda seconds: min(seconds, 3600))]


class EditIn(Input):
    object_id: UUID = Field(description="For a new object, one that the client makes.")
    based_on: Revision = Field(
        default=0, description="The object's revision as it was shown; 0 if it is new."
    )
    class_name: Name
    outline: Outline | None = Field(description="Null removes the object.")
    is_box: bool = Field(default=False, description="The outline is still only a box round the object.")
    origin: Origin = Field(default="drawn", description="`proposal` is one that was accepted unchanged.")


class AnswerIn(Input):
    answer: Answer = Field(description="`outlined` certifies that every object in the tile is drawn, if any.")
    skip_reason: SkipReason | None = None
    classes: Classes | None = Field(
        default=None, description="The classes asked for; by default the project's."
    )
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


class LabelIn(AnswerIn):
    id: UUID = Field(description="Made by the client. Sending the same id again stores nothing new.")
    tile_id: Id
    based_on: Revision = Field(description="The tile's revision as it was shown.")
    seconds: Seconds | None = Field(
        default=None, description="Time spent on the tile; an hour at most counts."
    )
    proposals: int = Field(default=0, ge=0, le=1_000_000, description="How many were shown.")


class EditOut(Output):
    object_id: UUID
    based_on: int
    class_name: str
    outline: Outline | None
    is_box: bool
    origin: Origin
    outcome: Outcome
    merged_into: UUID | None


class LabelOut(Output):
    id: UUID = Field(validation_alias=AliasChoices("client_id", "id"))
    tile_id: int
    user_id: int | None
    source: LabelSource
    answer: Answer
    skip_reason: SkipReason | None
    classes: list[str]
    seconds: float | None
    proposals: int
    based_on: int
    applied: bool = Field(description="False if it is only kept, and overwrote nothing.")
    conflict: Conflict | None
    second_opinion: bool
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
    is_box: bool = Field(description="The outline is only a box round the object.")


class CurrentLabel(Output):
    answer: Answer
    skip_reason: SkipReason | None
    source: LabelSource


class ProposalOut(Output):
    class_name: str
    outline: Outline


class ProposalCounts(Output):
    shown: int
    unchanged: int = Field(description="Accepted as they were.")
    fixed: int = Field(description="Accepted after editing. The rest were removed.")


class PromptIn(Input):
    """In scene pixels."""

    point: Point | None = None
    box: list[float] | None = Field(
        default=None, min_length=4, max_length=4, description="Left, top, right and bottom."
    )

    @model_validator(mode="after")
    def _one_gesture(self) -> Self:
        if (self.point is None) == (self.box is None):
            raise ValueError("give a point or a box")
        if self.box and not (self.box[0] < self.box[2] and self.box[1] < self.box[3]):
            raise ValueError("a box is left, top, right and bottom, and has an area")
        return self


class PromptOut(Output):
    outline: Outline | None = Field(description="Null if nothing is there.")


class SuggestionsIn(Input):
    count: int | None = Field(default=None, ge=1, le=10_000, description="By default, one batch.")
    difference: float = Field(
        default=0.02, ge=0, lt=1, description="In grey from 0 to 1, for a pixel to differ."
    )
    share: float = Field(
        default=0.1, ge=0, lt=1, description="Of pixels that differ, for a tile to have changed."
    )


class OutliningIn(Input):
    only_boxes: bool = Field(
        default=False, description="Leave out tiles that only an incomplete import began."
    )


class OutliningOut(Output):
    tiles: int = Field(description="Now ahead of the ranking.")
    budget_left: int = Field(description="Each spends one unit, so no more than this are handed out.")
