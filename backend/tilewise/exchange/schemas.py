from typing import Literal, Self

from pydantic import Field, model_validator

from tilewise.fields import Id, Input, Name, Output


class ImportIn(Input):
    uploads: list[Id] = Field(
        min_length=1, max_length=20_000, description="Label files or zip archives. Formats are detected."
    )
    complete: bool | None = Field(
        default=None,
        description="Whether the files mark everything in their scenes, so that the rest is background. "
        "Only a dry run may leave this out.",
    )
    dry_run: bool = Field(default=False, description="Only report. The same uploads can then be imported.")
    only: Literal["pool", "evaluation"] | None = Field(
        default=None, description="Label only the tiles of this role."
    )
    scenes: list[Name] = Field(default=[], max_length=20_000, description="Label only these scenes.")
    categories: dict[Name, Name] = Field(
        default={},
        max_length=1000,
        description="From a category to a class. Categories that are named as a class need no entry.",
        examples=[{"airplane": "aircraft"}],
    )
    class_property: Name | None = Field(default=None, description="The property with a feature's category.")
    crs: str | None = Field(
        default=None,
        min_length=1,
        max_length=10_000,
        pattern=r"^[^\x00]*$",
        description="Of features, in place of what their files say: a code, WKT, or `pixels`.",
    )
    every_date: bool = Field(
        default=False, description="What is placed by position holds for all the scenes of its ground."
    )
    as_boxes: bool = Field(default=False, description="The polygons are only boxes round their objects.")

    @model_validator(mode="after")
    def _completeness_is_stated(self) -> Self:
        if self.complete is None and not self.dry_run:
            raise ValueError(
                "state `complete`: true if the files mark everything in their scenes, so that the rest is "
                "background, and false if they may miss some"
            )
        return self


class Category(Output):
    name: str
    count: int
    class_name: str | None = Field(description="Null if it is left out.")


class Problem(Output):
    cause: str
    count: int
    names: list[str] = Field(description="The first few things that it kept out.")

    def __str__(self) -> str:
        if self.count == 1 and self.names[0] in self.cause:
            return self.cause
        more = f" and {self.count - len(self.names):,} more" if self.count > len(self.names) else ""
        return f"{', '.join(self.names)}{more}: {self.cause}"


class Counts(Output):
    labels: int = Field(default=0, description="Tiles that got a label.")
    objects: int = Field(default=0, description="Added, boxes included.")
    boxes: int = 0
    removed: int = Field(default=0, description="Objects of earlier imports that the files replace.")
    unfinished: int = Field(default=0, description="Tiles that got objects, but still need a label.")
    taken_back: int = Field(
        default=0, description="Tiles that only these files had labelled, and that are unlabelled again."
    )
    kept: int = Field(default=0, description="Tiles that are left as analysts labelled them.")


class SceneCounts(Counts):
    name: str


class ImportReport(Counts):
    """The result of an import job. A dry run's says what an import would do."""

    summary: str
    dry_run: bool
    uploads: list[int]
    formats: list[str]
    scenes: int
    matched: list[SceneCounts] = Field(description="The first thousand.")
    categories: list[Category]
    left_out: int
    problems: list[Problem]
    notes: list[str]
