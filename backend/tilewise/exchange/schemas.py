from typing import Literal

from pydantic import Field

from tilewise.fields import Id, Input, Name


class ImportIn(Input):
    format: Literal["coco", "masks"]
    uploads: list[Id] = Field(
        min_length=1, max_length=20_000, description="COCO files, or one mask for each scene."
    )
    only: Literal["pool", "evaluation"] | None = Field(
        default=None, description="Label only the tiles of this role."
    )
    categories: dict[Name, Name] = Field(
        default={},
        max_length=1000,
        description="From a COCO category to a class. Categories that are named as a class need no entry.",
        examples=[{"airplane": "aircraft"}],
    )
