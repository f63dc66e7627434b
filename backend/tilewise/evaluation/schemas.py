from pydantic import Field

from tilewise.fields import Input, Output, Revision


class HoldoutIn(Input):
    share: float = Field(default=0.2, gt=0, le=0.5, description="Of the pool's tiles.")
    seed: Revision = 0


class HoldoutOut(Output):
    sites: int = Field(description="How many whole sites were held out.")
    blocks: int = Field(description="How many blocks were held out, where sites are few.")


class SampleIn(Input):
    tiles: int | None = Field(
        default=None, ge=0, le=1_000_000, description="Null queues all; 0 empties the queue."
    )
    seed: Revision = 0
