from pydantic import Field

from tilewise.fields import Id, Input


class PredictIn(Input):
    model_id: Id | None = Field(default=None, description="By default the live model.")
    scene_ids: list[Id] | None = Field(
        default=None, min_length=1, max_length=20_000, description="By default all that are not archived."
    )
