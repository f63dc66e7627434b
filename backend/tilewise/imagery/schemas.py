from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime, Field

from tilewise.fields import Id, Input, Name, Output
from tilewise.imagery.tables import SceneRole, SceneState, TileRole, TileState


class UploadOut(Output):
    id: int
    name: str
    sha256: str


class SceneIn(Input):
    uploads: list[Id] = Field(min_length=1, max_length=2, description="One raster; or before, then after.")
    name: Name | None = Field(default=None, description="By default, the name of the last upload.")
    role: Literal["pool", "evaluation"] = "pool"
    site: Name | None = Field(
        default=None, description="Scenes of one site are held out together. By default, from the footprint."
    )
    acquired_at: AwareDatetime | None = Field(
        default=None, description="By default, from the raster's metadata."
    )


class SceneChange(Input):
    role: SceneRole


class SceneOut(Output):
    id: int
    name: str
    role: SceneRole
    site: str | None
    acquired_at: datetime | None
    state: SceneState
    error: str | None
    job_id: int
    width: int | None
    height: int | None
    georeferenced: bool | None
    tiles: int
    blocks: list[list[int]] = Field(description="Held-out windows of a pool scene: x, y, width and height.")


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
