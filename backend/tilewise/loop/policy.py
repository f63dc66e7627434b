"""The round policy, as pure functions of a project's situation."""

from dataclasses import dataclass
from typing import Literal

State = Literal[
    "no_scenes",
    "ingesting",
    "training",
    "ranking",
    "labelling",
    "all_leased",
    "ranking_failed",
    "budget_spent",
    "target_reached",
    "pool_exhausted",
]

MIN_RESERVE = 8
MIN_POSITIVES_FOR_TARGET = 20
"""In the evaluation labels. With fewer, a poor model reaches any F1 by luck."""


@dataclass(frozen=True)
class Situation:
    budget: int
    batch: int
    spent: int
    leased: int
    target_reached: bool

    round_open: bool
    round_labelled: int
    round_ranked: bool

    has_pool: bool
    unleased_in_pool: bool
    unleased_in_queue: bool
    unleased_in_sample: bool
    unleased_sent_back: bool
    unleased_opinions: bool
    reviewing: bool
    corrected: bool

    ingesting: bool
    importing: bool
    training: bool
    ranking: bool
    sampling: bool
    training_wanted: bool
    ranking_stale: bool
    ranking_failed: bool

    @property
    def pool_left(self) -> bool:
        return self.unleased_in_pool or self.leased > 0

    @property
    def stopped(self) -> bool:
        return self.spent >= self.budget or self.target_reached or not self.pool_left

    @property
    def model_pending(self) -> bool:
        return self.training or self.training_wanted or self.importing


def ranking_length(batch: int) -> int:
    """The batch and its reserve, which refills skips and starts the next round."""
    return batch + max(batch, MIN_RESERVE)


def round_size(now: Situation) -> int:
    """The batch, or what the budget leaves of it. It follows both for as long as the round is open."""
    return now.round_labelled + max(0, min(now.batch - now.round_labelled, now.budget - now.spent))


def round_is_complete(now: Situation) -> bool:
    return now.round_labelled > 0 and (now.round_labelled >= round_size(now) or not now.pool_left)


def should_open_round(now: Situation) -> bool:
    return not now.round_open and not now.stopped


def leasable(now: Situation) -> int:
    """How many more tiles may be leased; negative if too many already are."""
    if not now.round_open or now.stopped:
        return -now.leased
    # The older model picks only half, so that the one in training still shapes the round.
    allowance = round_size(now) if now.round_ranked else round_size(now) // 2
    return max(0, allowance - now.round_labelled) - now.leased


def should_train(now: Situation) -> bool:
    return now.training_wanted and not now.training and not now.importing


def should_train_on_corrections(now: Situation) -> bool:
    """They wait for the round's own training. Once the loop has stopped, only for reviewers to finish."""
    return now.corrected and now.stopped and not now.reviewing


def should_rank(now: Situation) -> bool:
    if not now.round_open or now.stopped or now.ranking:
        return False
    ran_out = leasable(now) > 0 and now.unleased_in_pool and not now.unleased_in_queue
    if now.model_pending:
        return ran_out and now.round_ranked and not now.ranking_failed
    if now.ranking_stale and not now.ingesting:
        return True
    return (ran_out or not now.round_ranked) and not now.ranking_failed


def state(now: Situation) -> State:
    if now.unleased_in_sample:
        return "labelling"
    if now.target_reached:
        return "target_reached"
    if now.spent >= now.budget:
        return "budget_spent"
    if not now.pool_left:
        return "ingesting" if now.ingesting else "pool_exhausted" if now.has_pool else "no_scenes"
    if leasable(now) > 0 and now.unleased_in_queue:
        return "labelling"
    if now.round_ranked and (leasable(now) <= 0 or not now.unleased_in_pool):
        return "all_leased"
    if now.model_pending and not now.ranking:
        return "training"
    return "ranking_failed" if now.ranking_failed else "ranking"


EXPLANATIONS: dict[State, str] = {
    "no_scenes": "The pool has no tiles yet. A round opens when an admin adds scenes, or widens the areas.",
    "ingesting": "Scenes are being ingested. Tiles will follow as soon as the first is ready.",
    "training": "The model is learning from the latest labels. It will then choose the next tiles.",
    "ranking": "The next tiles are being chosen.",
    "labelling": "Tiles are ready to label.",
    "all_leased": "The round's last tiles are with analysts. The next round opens when they are labelled.",
    "ranking_failed": "Choosing tiles did not finish. An admin can see why and retry on the project page.",
    "budget_spent": "The budget is spent. Labelling resumes when an admin raises it.",
    "target_reached": "The model has reached the target F1. Labelling resumes when an admin raises it.",
    "pool_exhausted": "Every pool tile is labelled or skipped. Labelling resumes when scenes are added.",
}
