from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from tilewise.fields import Id, Input, Moment, Name, Output
from tilewise.imagery.schemas import Bands, Crs
from tilewise.raster.description import RasterSummary

MAX_FILES = 100_000

FilePath = Annotated[str, StringConstraints(min_length=1, max_length=4096, pattern=r"^[^\x00-\x1f\x7f]*$")]
TwoDates = Annotated[list[FilePath], Field(min_length=2, max_length=2)]


class ListedFile(Input):
    upload: Id
    path: FilePath = Field(description="With the folders that it was in, between forward slashes.")


class Corrections(Input):
    """Each names two dates by their `path` in an earlier plan, in either order."""

    joined: list[TwoDates] = Field(
        default=[], fail_fast=True, description="To pair, in the order of their times."
    )
    parted: list[TwoDates] = Field(default=[], fail_fast=True, description="Not to pair.")
    swapped: list[TwoDates] = Field(default=[], fail_fast=True, description="To pair the other way round.")


class PlanIn(Input):
    files: list[ListedFile] = Field(max_length=MAX_FILES)
    crs: Crs = None
    corrections: Corrections = Corrections()


class PlannedDate(Output):
    path: str = Field(description="That of its raster; for several files, without the part or the band.")
    parts: list[str]
    pan: list[str]
    sidecars: list[str]
    raster: RasterSummary
    crs: str | None = Field(default=None, description="The one that was given, if this date needs it.")

    @property
    def files(self) -> list[str]:
        return self.parts + self.pan + self.sidecars


class PlannedScene(Output):
    name: str
    dates: list[PlannedDate]
    site: str | None = None
    paired_by: Literal["name", "list", "footprint", "hand"] | None = None
    refusal: str | None = Field(default=None, description="Why the headers show that it cannot be ingested.")

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(path for date in self.dates for path in date.files))


class LeftOut(Output):
    path: str
    reason: str
    failed: bool = Field(default=False, description="Whether it was meant as imagery, and is unusable.")


class PlanOut(Output):
    scenes: list[PlannedScene]
    unpaired: list[PlannedDate]
    left_out: list[LeftOut]

    @property
    def failures(self) -> list[str]:
        files = [entry.reason for entry in self.left_out if entry.failed]
        return files + [scene.refusal for scene in self.scenes if scene.refusal]


class ImportOptions(Input):
    """What is said of every scene of an import."""

    role: Literal["pool", "evaluation"] = "pool"
    site: Name | None = None
    acquired_at: Moment | None = None
    crs: Crs = None
    bands: list[Bands] = Field(default=[], max_length=2, description="For all dates; or before, then after.")

    def bands_of(self, date: int) -> list[int] | None:
        return self.bands[min(date, len(self.bands) - 1)] if self.bands else None


class FolderIn(Input):
    path: FilePath = Field(description="In an import folder; if it is relative, in the first.")
    watch: bool = Field(default=False, description="Keep adding the scenes that appear in it.")
    dry_run: bool = Field(default=False, description="Add nothing. The job's result has the `plan`.")
    options: ImportOptions = ImportOptions()


class Collected(Output):
    """The result of one look at a folder."""

    plan: PlanOut
    added: list[int] = Field(description="The ingest jobs of new scenes.")
    known: int
    failures: list[str]


class FolderOut(Output):
    id: int
    path: str
    watch: bool
    job_id: int
    looking: bool
    looked_at: datetime | None
    added: int
    waiting: int = Field(description="Scenes whose files are new or still changing.")
    problems: list[str] = Field(description="The first hundred. A file is tried again once it has changed.")


class FoldersOut(Output):
    allowed: list[str] = Field(description="The server's import folders.")
    folders: list[FolderOut]
