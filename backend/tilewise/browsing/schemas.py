from datetime import datetime
from typing import Literal

from pydantic import Field

from tilewise.areas.schemas import AreaOnScene
from tilewise.fields import Id, Input, Name, Outline, Output
from tilewise.imagery.schemas import SceneView, TileOut
from tilewise.imagery.terms import TileRole, TileState
from tilewise.jobs.schemas import JobOut
from tilewise.labelling.schemas import ObjectOut, ProposalOut
from tilewise.labelling.terms import Answer, LabelSource, SkipReason


class TileColumns(Output):
    """Lists of one length, with a place for each tile."""

    id: list[int]
    x: list[int]
    y: list[int]
    width: list[int]
    height: list[int]
    role: list[TileRole]
    state: list[TileState]
    answer: list[Answer | None]
    uncertainty: list[float | None] = Field(description="Null for a tile that no trained model has scanned.")


class SceneMap(Output):
    scene: SceneView
    tiles: TileColumns
    objects: list[ObjectOut]
    areas: list[AreaOnScene]


class TileFilter(Input):
    scene_id: Id | None = None
    role: TileRole | None = None
    state: TileState | None = None


class GalleryFilter(Input):
    answer: Answer | None = None
    source: LabelSource | None = None
    user_id: Id | None = None
    round_id: Id | None = None
    scene_id: Id | None = None
    role: TileRole | None = None
    class_name: Name | None = None


class GalleryItem(Output):
    id: int
    tile: TileOut
    scene_name: str
    round_id: int | None
    user_id: int | None
    user_name: str | None
    source: LabelSource
    answer: Answer
    skip_reason: SkipReason | None
    created_at: datetime
    images: list[str] = Field(description="For each date, the URL of the tile's picture.")
    objects: list[ObjectOut]


class Prepared(Output):
    """What a worker makes on request, and the file store then keeps."""

    model_id: int
    ready: bool = False
    job: JobOut | None = Field(default=None, description="The latest job that was to make it.")


class PredictionsOut(Prepared):
    objects: list[ProposalOut] = Field(default=[])
    changed_tiles: list[int] = Field(default=[])


class CurvePoint(Output):
    precision: float
    recall: float


class Mistake(Output):
    kind: Literal["miss", "false_alarm"]
    scene_id: int
    tile_id: int
    window: list[int] = Field(description="The pictures' x, y, width and height in scene pixels.")
    images: list[str] = Field(description="For each date, the URL of a picture.")
    outline: Outline | None = Field(description="The missed or the invented object; null for change.")


class ReportOut(Prepared):
    curve: list[CurvePoint] = Field(default=[], description="From the strictest threshold to the laxest.")
    mistakes: list[Mistake] = Field(default=[], description="The worst 100 of each kind, worst first.")
