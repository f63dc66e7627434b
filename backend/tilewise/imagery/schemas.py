from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from tilewise.fields import MAX_ID, Id, Input, Moment, Name, Output
from tilewise.imagery.terms import SceneRole, SceneState, TileRole, TileState
from tilewise.projects.schemas import Resolution
from tilewise.raster.description import Registration
from tilewise.raster.naming import MAX_PARTS


class UploadOut(Output):
    id: int
    name: str
    sha256: str


Crs = Annotated[
    str | None, Field(max_length=20_000, description="For rasters that state none: a code or WKT.")
]
Bands = Annotated[
    list[Annotated[int, Field(ge=1, le=MAX_ID)]],
    Field(min_length=1, max_length=3, description="Red, green and blue, or one for grey; numbered from 1."),
]


class DateIn(Input):
    """The uploads that make one raster."""

    parts: list[Id] = Field(
        min_length=1, max_length=MAX_PARTS, description="Several are mosaicked, or stacked if named as bands."
    )
    pan: list[Id] = Field(default=[], max_length=MAX_PARTS, description="A band to pansharpen them with.")
    sidecars: list[Id] = Field(
        default=[], max_length=8 * MAX_PARTS, description="Each counts for the parts that it is named after."
    )
    crs: Crs = None
    bands: Bands | None = None

    @property
    def uploads(self) -> list[int]:
        return self.parts + self.pan + self.sidecars


SceneUploads = Annotated[
    list[Id | DateIn], Field(min_length=1, max_length=2, description="One date; or before, then after.")
]


def dates_of(uploads: Sequence[int | DateIn]) -> list[DateIn]:
    return [DateIn(parts=[date]) if isinstance(date, int) else date for date in uploads]


class EstimateIn(Input):
    scenes: list[SceneUploads] = Field(max_length=5000, fail_fast=True)
    tile_size: int | None = Field(default=None, ge=1, le=MAX_ID, description="By default, the project's.")
    resolution: Resolution = None


class EstimateOut(Output):
    tiles: int = Field(description="At most: those with no data are left out.")
    bytes: int = Field(description="On disk, roughly.")
    seconds: int = Field(description="From upload to the first round on two cores, roughly.")
    tile_metres: float | None = Field(description="The side of a tile on the ground.")
    suggested_resolution: float | None


class SceneIn(Input):
    uploads: SceneUploads
    name: Name | None = Field(default=None, description="By default, the name of the last upload.")
    role: Literal["pool", "evaluation"] = "pool"
    site: Name | None = Field(
        default=None, description="Scenes of one site are held out together. By default, from the footprint."
    )
    acquired_at: Moment | None = Field(default=None, description="By default, from the raster's metadata.")
    keep: list[Id] = Field(
        default=[], max_length=20 * MAX_PARTS, description="Those of its uploads that another scene will use."
    )


class SceneChange(Input):
    role: SceneRole | None = None
    site: Name | None = Field(default=None, description="If any of its scenes is held out, all will be.")


class SceneOut(Output):
    id: int
    name: str
    role: SceneRole
    site: str | None
    acquired_at: datetime | None
    state: SceneState
    error: str | None
    job_id: int
    content_hash: str
    registration: Registration | None = Field(description="For a pair that is large enough to measure.")
    width: int | None
    height: int | None
    georeferenced: bool | None
    tiles: int
    thumbnail: str | None = Field(description="The URL of a small picture of it all, on its last date.")
    blocks: list[list[int]] = Field(description="Held-out windows of a pool scene: x, y, width and height.")


class DateView(Output):
    acquired_at: datetime | None
    bands: int
    rgb_bands: list[int] = Field(description="Those shown by default, numbered from 1.")


class SceneView(Output):
    """What a map needs to draw a scene."""

    id: int
    name: str
    width: int
    height: int
    metres_per_pixel: float | None
    levels: int = Field(
        description="Level k has 2^k scene pixels to an image pixel; the last fits one block."
    )
    images: list[str] = Field(description="For each date, a URL with {level}, {column} and {row}.")
    crops: list[str] = Field(description="For each date, a URL to add x, y, width and height to.")
    dates: list[DateView]
    lonlat: list[list[list[float]]] | None = Field(
        description="Longitude and latitude on a square lattice from corner to corner, row by row."
    )


class TileOut(Output):
    id: int
    scene_id: int
    x: int
    y: int
    width: int
    height: int
    role: TileRole
    state: TileState
    revision: int
