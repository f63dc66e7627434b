from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import AfterValidator, AliasChoices, Field, model_validator

from tilewise.fields import Id, Input, Outline, Output, Prose, Revision
from tilewise.labelling.schemas import AnswerIn, Seconds
from tilewise.labelling.terms import Answer, SkipReason
from tilewise.review.terms import Cause, Verdict


class ReviewIn(Input):
    id: UUID = Field(description="Made by the client. Sending the same id again stores nothing new.")
    tile_id: Id
    based_on: Revision = Field(description="The tile's revision as it was shown.")
    verdict: Verdict = Field(description="`accepted` keeps the tile's label; `taken` prefers the rival.")
    rival: UUID | None = Field(default=None, description="The conflict or second opinion that was shown.")
    correction: AnswerIn | None = None
    comment: Annotated[Prose, AfterValidator(str.strip)] = ""
    seconds: Seconds | None = None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if (self.verdict == "corrected") != (self.correction is not None):
            raise ValueError("the verdict 'corrected' takes a correction, and no other does")
        if self.verdict == "taken" and self.rival is None:
            raise ValueError("the verdict 'taken' needs the rival to take")
        if self.verdict == "sent_back" and not self.comment:
            raise ValueError("a label that is sent back needs a comment, to tell its analyst why")
        return self


class ReviewOut(Output):
    id: UUID = Field(validation_alias=AliasChoices("client_id", "id"))
    tile_id: int
    user_name: str
    verdict: Verdict
    comment: str
    applied: bool = Field(description="False if the label had been replaced. It then changed nothing.")
    created_at: datetime


class Drawn(Output):
    class_name: str
    outline: Outline
    is_box: bool


class RivalEdit(Output):
    object_id: UUID
    based_on: int
    class_name: str
    outline: Outline | None
    is_box: bool


class RivalOut(Output):
    """Another answer for the tile, which is kept but does not stand."""

    id: UUID
    user_name: str | None
    answer: Answer
    skip_reason: SkipReason | None
    objects: list[Drawn]
    edits: list[RivalEdit] = Field(description="What taking it would do to the scene's objects.")


class CaseOut(Output):
    """What a reviewer is asked about."""

    cause: Cause | None = Field(description="Null for a label of the share.")
    user_name: str | None = Field(description="Who made the tile's label.")
    rival: RivalOut | None


class Backlog(Output):
    share: int = Field(description="Still to review, for the share to be met.")
    conflicts: int
    disagreements: int
    revised: int = Field(description="Answered again after a review.")
    sent_back: int = Field(description="With analysts.")
    second_opinions: int = Field(description="Waiting for another analyst.")


class Agreement(Output):
    tiles: int = Field(description="Those that two analysts answered. A skip is no answer.")
    agreed: int
    kappa: float | None = Field(
        description="Cohen's, on whether a tile changed or holds an object. Null if all answers are alike."
    )
    f1: float | None = Field(description="Of objects matched one to one at IoU 0.5, or of changed tiles.")
    in_first: int = Field(description="Objects or changed tiles in the first answers, or the analyst's own.")
    in_second: int
    in_both: int


class AnalystAgreement(Agreement):
    user_name: str


class QualityOut(Output):
    backlog: Backlog
    agreement: Agreement
    analysts: list[AnalystAgreement] = Field(description="Each against whoever gave the other answer.")


class ThroughputOut(Output):
    user_name: str
    labels: int = Field(description="Tiles answered, each counted once.")
    skips: int
    second_opinions: int
    reviews: int = Field(description="Of other people's labels.")
    hours: float = Field(description="Spent on labels, skips and second opinions.")
    median_seconds: float | None = Field(description="For one answer.")
    per_hour: float | None = Field(description="Labels and second opinions, for each of those hours.")
    accepted: int = Field(description="With corrected and sent_back, the period's verdicts on their labels.")
    corrected: int
    sent_back: int
