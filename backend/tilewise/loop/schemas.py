from datetime import datetime
from typing import Literal

from pydantic import Field

from tilewise.fields import Input, Output
from tilewise.imagery.schemas import SceneView, TileOut
from tilewise.jobs.schemas import JobOut
from tilewise.labelling.schemas import CurrentLabel, LabelOut, ObjectOut, ProposalCounts, ProposalOut
from tilewise.loop.policy import State
from tilewise.models.schemas import ModelOut
from tilewise.review.schemas import CaseOut, ReviewOut
from tilewise.rounds.schemas import RoundOut
from tilewise.rounds.terms import Purpose

MAX_LEASES = 32


class LeaseIn(Input):
    count: int = Field(
        default=1, ge=1, le=MAX_LEASES, description="How many to hold, those held already included."
    )
    active: int = Field(
        default=1, ge=1, le=MAX_LEASES, description="How many of them are on screen, and cannot be recalled."
    )


class TileView(Output):
    """All that is needed to show a tile and label it."""

    tile: TileOut
    scene: SceneView
    objects: list[ObjectOut] = Field(description="Those already drawn in and around the tile.")
    proposals: list[ProposalOut] = Field(description="The model's outlines of what is not drawn yet.")
    label: CurrentLabel | None


class LeaseOut(TileView):
    id: int
    reason: str = Field(description="Why this tile was chosen.")
    expires_at: datetime
    purpose: Purpose = Field(description="For a second opinion, the tile is shown as if it had no label.")
    sent_back: ReviewOut | None = Field(default=None, description="The latest time that it was, and why.")
    case: CaseOut | None = Field(default=None, description="For a review.")


class Waiting(Output):
    state: State | Literal["reviewed"]
    message: str


class QueueOut(Output):
    leases: list[LeaseOut] = Field(
        description="After the active ones, the rest are prefetched and may be recalled."
    )
    round: RoundOut | None
    waiting: Waiting | None = Field(description="Why there is no tile, when there is none.")


class RenewalOut(Output):
    held: bool = Field(description="False if the lease had ended. A label for its tile will still be stored.")


class SubmissionOut(Output):
    label: LabelOut
    queue: QueueOut | None = Field(description="If leases were asked for.")


class ReviewReceipt(Output):
    review: ReviewOut
    label: LabelOut | None = Field(description="The correction, if the verdict made one.")
    queue: QueueOut | None = Field(description="If leases were asked for.")


class BudgetOut(Output):
    total: int
    batch: int
    target_f1: float | None
    spent: int
    leased: int
    remaining: int = Field(description="Neither spent nor leased.")
    over: int = Field(description="How far late or browsed labels have gone past the total.")
    skips: int
    corrections: int
    imports: int = Field(description="Imported labels of pool tiles.")
    suggestions: int = Field(description="Machine-made labels that nobody has corrected.")
    evaluation: int = Field(description="Labelled evaluation tiles.")
    conflicts: int
    reviews: int
    second_opinions: int


class SceneCounts(Output):
    pool: int
    evaluation: int
    ingesting: int
    failed: int


class TileCounts(Output):
    pool: int
    evaluation: int
    excluded: int = Field(description="Pool tiles on or beside held-out ground.")
    outside: int = Field(description="Outside the areas of interest, or inside exclusions.")
    sampled: int = Field(description="Evaluation tiles that wait for analysts.")


class StatusOut(Output):
    state: State
    message: str
    working: bool = Field(description="Whether any job that moves the loop is queued or running.")
    sampling: bool = Field(description="Whether an evaluation sample is being drawn.")
    budget: BudgetOut
    round: RoundOut | None
    model: ModelOut | None = Field(description="The live model.")
    training_error: str | None = Field(description="Why the latest training failed, if it did.")
    model_held: bool = Field(description="Whether a rollback keeps new models from going live.")
    scenes: SceneCounts
    tiles: TileCounts
    proposals: ProposalCounts


RunOutcome = Literal["running", "done", "skipped", "failed"]


class RunOut(Output):
    since: datetime
    outcome: RunOutcome = Field(description="`skipped` if there was no new label and no new scene.")
    jobs: list[JobOut]
    status: StatusOut
