from datetime import datetime

from pydantic import Field

from tilewise.fields import Output


class RoundOut(Output):
    id: int
    number: int
    size: int
    labelled: int
    ranked: bool = Field(description="False while the last round's reserve feeds it.")
    opened_at: datetime
    ranked_at: datetime | None
    closed_at: datetime | None
    training_job_id: int | None = Field(description="The training that took its labels in.")
