"""What a simulation is asked to do, and the round sizes that follow from the service's policy."""

from dataclasses import dataclass, fields, replace
from typing import Any

from tilewise.errors import InvalidInputError
from tilewise.loop import policy
from tilewise_worker.learning.strategies import STRATEGIES

RANDOM = "random"
UNLIMITED = "unlimited"
AHEAD = "+ahead"


@dataclass(frozen=True)
class Round:
    size: int
    ahead: int
    """How many of its tiles the last ranking's reserve may give while the model trains."""
    ranking_length: int


@dataclass(frozen=True)
class Plan:
    strategies: tuple[str, ...]
    start: int
    start_positive: int | None
    batch: int
    budget: int
    seeds: range
    random_at: tuple[int, ...] = ()
    """Label counts beyond the budget at which `random` has further rounds."""
    score_from: int = 0

    def __post_init__(self) -> None:
        for name in self.strategies:
            if name != UNLIMITED and name.removesuffix(AHEAD) not in STRATEGIES:
                raise InvalidInputError(
                    f"There is no strategy called {name!r}. Choose from {', '.join(STRATEGIES)} "
                    f"(each also with {AHEAD}) and {UNLIMITED}."
                )
        if self.start > self.budget:
            raise InvalidInputError(
                f"--start is {self.start}, but --budget, which includes it, is {self.budget}. "
                "Raise the budget."
            )
        if 0 < self.start < (self.start_positive or 0):
            raise InvalidInputError(
                f"--start-positive is {self.start_positive}, but the start set has {self.start} tiles. "
                "Lower it, or raise --start."
            )
        if self.random_at and RANDOM not in self.strategies:
            raise InvalidInputError("--random-at extends the strategy random. Add --strategy random.")
        if any(labels <= self.budget for labels in self.random_at):
            raise InvalidInputError(
                f"--random-at {min(self.random_at)} is within the budget of {self.budget}. "
                "Give label counts beyond it."
            )
        if self.score_from > self.budget:
            raise InvalidInputError(
                f"--score-from {self.score_from} is beyond the budget of {self.budget}. Lower it."
            )

    def rounds(self, strategy: str) -> list[Round]:
        """Those after the start set."""
        rounds, spent = [], self.start
        while spent < self.budget:
            rounds.append(_round(budget=self.budget, batch=self.batch, spent=spent))
            spent += rounds[-1].size
        for labels in sorted(set(self.random_at)) if strategy == RANDOM else []:
            rounds.append(_round(budget=labels, batch=labels - spent, spent=spent))
            spent = labels
        return rounds


def _round(*, budget: int, batch: int, spent: int) -> Round:
    nothing: dict[str, Any] = {fact.name: False for fact in fields(policy.Situation)}
    idle = replace(policy.Situation(**nothing), budget=budget, batch=batch, spent=spent)
    now = replace(idle, round_open=True, has_pool=True, unleased_in_pool=True, training=True)
    return Round(policy.round_size(now), policy.leasable(now), policy.ranking_length(batch))
