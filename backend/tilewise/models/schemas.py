from datetime import datetime

from pydantic import Field

from tilewise.fields import Id, Input, Output


class ModelOut(Output):
    id: int
    number: int
    parent_id: int | None
    job_id: int
    network: str
    seed: int
    imported_from: str | None = Field(description="The name of its file, if it was trained elsewhere.")
    labels: int = Field(description="How many labelled tiles it learnt from.")
    evaluation_labels: int = Field(description="How many held-out tiles it was scored on.")
    evaluation_positives: int = Field(description="The objects in them, or the changed ones.")
    precision: float | None
    recall: float | None
    f1: float | None = Field(description="Null while the evaluation labels hold no positive.")
    f1_low: float | None = Field(description="With f1_high, a 90% bootstrap interval over the tiles.")
    f1_high: float | None
    analyst_minutes: float = Field(description="Spent on pool tiles until it was trained.")
    promoted: bool = Field(description="False if it was clearly worse than the live model.")
    live: bool
    pruned: bool = Field(description="Whether its weights have been deleted, so that it can no longer run.")
    created_at: datetime


class ModelImportIn(Input):
    upload: Id = Field(description="The zip of an exported model.")


class RollbackIn(Input):
    model_id: Id
