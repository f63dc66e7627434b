from datetime import datetime
from typing import Annotated

from pydantic import Field

from tilewise.fields import Input, Name, Output, Prose, Revision
from tilewise.projects.terms import Kind, Role, Strategy

Classes = Annotated[list[Name], Field(min_length=1, max_length=32)]
Total = Annotated[
    int, Field(ge=0, le=100_000_000, description="How many pool tiles may be handed out in all.")
]
Batch = Annotated[int, Field(ge=1, le=10_000, description="How many labels make a round.")]
Network = Annotated[Name, Field(description="A built-in network, or one that is installed on the workers.")]
Resolution = Annotated[
    float | None,
    Field(ge=0.01, le=1000, description="The working resolution in metres a pixel; null keeps each scene's."),
]


class BudgetIn(Input):
    total: Total
    batch: Batch
    target_f1: float | None = Field(
        default=None, gt=0, le=1, description="Stop once the live model reaches it."
    )


class ProjectIn(Input):
    name: Name
    kind: Kind
    classes: Classes | None = Field(default=None, description="For objects; by default, aircraft.")
    tile_size: int | None = Field(
        default=None, description="By default 512 px for objects and 64 px for change."
    )
    resolution: Resolution = None
    guide: Prose = ""
    synthetic: bool = Field(default=False, description="Marks a project whose imagery is generated.")
    strategy: Strategy = "auto"
    network: Network = "default"
    seed: Revision = 0
    budget: BudgetIn = Field(
        default_factory=lambda: BudgetIn(total=200, batch=20),
        description="By default, 200 tiles in rounds of 20.",
    )


class ProjectChange(Input):
    name: Name | None = None
    classes: Classes | None = Field(
        default=None, description="The present classes in order, then any new ones."
    )
    tile_size: int | None = Field(
        default=None, description="Like the resolution, only until there is a scene."
    )
    resolution: Resolution = None
    guide: Prose | None = None
    strategy: Strategy | None = None
    network: Network | None = None
    review_share: float | None = Field(
        default=None, ge=0, le=1, description="Of analysts' labels, earlier ones included."
    )
    second_opinion_share: float | None = Field(
        default=None, ge=0, le=1, description="Of the tiles that are labelled from now on."
    )


class ScheduleIn(Input):
    cron: Name = Field(examples=["0 2 * * *"])
    timezone: Name = Field(default="UTC", examples=["Europe/Paris"])


class ScheduleOut(Output):
    cron: str
    timezone: str
    next_run_at: datetime


class ProjectOut(Output):
    id: int
    name: str
    kind: Kind
    classes: list[str]
    tile_size: int
    resolution: float | None
    guide: str
    synthetic: bool
    strategy: Strategy
    network: str
    review_share: float
    second_opinion_share: float
    role: Role = Field(description="The caller's role.")
    schedule: ScheduleOut | None


class MemberIn(Input):
    name: Name
    role: Role = "analyst"


class MemberOut(Output):
    user_id: int
    name: str
    role: Role
