from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Response

from tilewise.api.access import AsAnalyst, PathId
from tilewise.fields import MAX_ID
from tilewise.imagery import pictures
from tilewise.imagery.pictures import Length, Position, Window
from tilewise.imagery.tables import Scene
from tilewise.projects.lifecycle import get_owned
from tilewise.raster.display import Look

router = APIRouter(prefix="/projects/{project_id}/scenes/{scene_id}", tags=["scenes"])


class PngResponse(Response):
    media_type = "image/png"

    def __init__(self, content: bytes, status_code: int = 200) -> None:
        # By cookie, so that a browser does not show what it kept to whoever uses it after a sign-out.
        caching = {"Cache-Control": "private, max-age=31536000, immutable", "Vary": "Cookie, Authorization"}
        super().__init__(content, status_code, caching)


async def _look(
    bands: Annotated[
        str | None,
        Query(pattern=r"^[0-9]{1,2}(,[0-9]{1,2}){2}$", description="Shown as red, green and blue: 4,3,2."),
    ] = None,
    stretch: Annotated[bool, Query(description="Stretch 8-bit colour too, as all else is.")] = False,
) -> Look:
    if bands is None:
        return Look(stretch=stretch)
    red, green, blue = map(int, bands.split(","))
    return Look((red, green, blue), stretch)


Index = Annotated[int, Path(ge=0, le=MAX_ID)]
ChosenLook = Annotated[Look, Depends(_look)]

_PNG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/png": {}}}}}


@router.get("/images/{date}/{level}/{column}/{row}.png", **_PNG)
def get_image(
    access: AsAnalyst,
    scene_id: PathId,
    date: Index,
    level: Index,
    column: Index,
    row: Index,
    look: ChosenLook,
) -> Response:
    """One block of the scene's pyramid. Date 0 is the only one or before; 1 is after."""
    files, scene = access.service.files, _scene(access, scene_id)
    return PngResponse(
        pictures.block(files, scene, date=date, level=level, column=column, row=row, look=look)
    )


@router.get("/crops/{date}.png", **_PNG)
def get_crop(
    access: AsAnalyst,
    scene_id: PathId,
    date: Index,
    x: Position,
    y: Position,
    width: Length,
    height: Length,
    look: ChosenLook,
) -> Response:
    """A window in scene pixels, halved until it fits 512 px, and transparent beyond the scene."""
    files, scene = access.service.files, _scene(access, scene_id)
    return PngResponse(pictures.crop(files, scene, date=date, window=Window(x, y, width, height), look=look))


def _scene(access: AsAnalyst, scene_id: int) -> Scene:
    with access.service.database.reading() as db:
        return get_owned(db, Scene, scene_id, project_id=access.project_id)
