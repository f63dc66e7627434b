"""Showing scenes: where their images are, and what is at those addresses."""

from typing import Annotated, NamedTuple

from pydantic import Field
from sqlalchemy.orm import Session

from tilewise.errors import NotFoundError
from tilewise.files import FileStore
from tilewise.imagery.schemas import DateView, SceneView
from tilewise.imagery.tables import Scene
from tilewise.raster import display
from tilewise.raster.source import MAX_SIDE

Position = Annotated[int, Field(ge=-MAX_SIDE, le=MAX_SIDE)]
Length = Annotated[int, Field(ge=1, le=MAX_SIDE)]

_MOST_VIEWS = 2_000
_views: dict[object, SceneView] = {}


class Window(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def stored_view(db: Session, scene_id: int) -> SceneView:
    """Kept, since nothing in it changes once the scene is ingested, and no id is given out twice."""
    key = db.get_bind().engine.url, scene_id
    if (known := _views.get(key)) is None:
        if len(_views) >= _MOST_VIEWS:
            _views.clear()
        known = _views[key] = view(db.get_one(Scene, scene_id))
    return known


def view(scene: Scene) -> SceneView:
    description = scene.raster
    return SceneView(
        id=scene.id,
        name=scene.name,
        width=description.width,
        height=description.height,
        metres_per_pixel=description.metres_per_pixel,
        lonlat=description.lonlat,
        levels=display.top_level(description.width, description.height) + 1,
        dates=[
            DateView(
                acquired_at=scene.acquired_at if date is description.dates[-1] else date.acquired,
                bands=date.bands,
                rgb_bands=list(date.rgb_bands),
            )
            for date in description.dates
        ],
        images=_addresses(scene, "images/{}/{{level}}/{{column}}/{{row}}"),
        crops=_addresses(scene, "crops/{}"),
    )


def crop_addresses(scene: Scene, window: Window) -> list[str]:
    query = "".join(f"&{name}={value}" for name, value in window._asdict().items())
    return [address + query for address in _addresses(scene, "crops/{}")]


def thumbnail_address(scene: Scene) -> str:
    description = scene.raster
    return crop_addresses(scene, Window(0, 0, description.width, description.height))[-1]


def block(
    files: FileStore,
    scene: Scene,
    *,
    date: int,
    level: int,
    column: int,
    row: int,
    look: display.Look,
) -> bytes:
    path = files.path(_raster_key(scene, date))
    return display.render_block(path, scene.raster, date=date, level=level, column=column, row=row, look=look)


def crop(files: FileStore, scene: Scene, *, date: int, window: Window, look: display.Look) -> bytes:
    path = files.path(_raster_key(scene, date))
    return display.render_crop(path, scene.raster, date=date, window=window, look=look)


def _raster_key(scene: Scene, date: int) -> str:
    if date >= scene.dates:
        raise NotFoundError(f"{scene.name} has no date {date}.")
    return scene.raster_keys[date]


def _addresses(scene: Scene, ending: str) -> list[str]:
    # Browsers keep images for good, and another data folder on the same port repeats the ids.
    return [
        f"/api/v1/projects/{scene.project_id}/scenes/{scene.id}/{ending.format(date)}.png?v={scene.key[:8]}"
        for date in range(scene.dates)
    ]
