from typing import Annotated

from fastapi import APIRouter, Depends, Query

from tilewise.api.access import AsAnalyst, PathId
from tilewise.api.paging import Paging
from tilewise.browsing import likeness, tile_lists
from tilewise.browsing.schemas import TileFilter
from tilewise.fields import Page
from tilewise.imagery.schemas import TileOut
from tilewise.imagery.tables import Tile
from tilewise.loop import views
from tilewise.loop.schemas import TileView
from tilewise.projects.lifecycle import get_owned
from tilewise.review import blinds

router = APIRouter(prefix="/projects/{project_id}/tiles", tags=["tiles"])


@router.get("")
def list_tiles(access: AsAnalyst, paging: Paging, wanted: Annotated[TileFilter, Depends()]) -> Page[TileOut]:
    rows = tile_lists.matching(access.project_id, wanted, after=paging.after or 0, count=paging.limit + 1)
    with access.service.database.reading() as db:
        return paging.page(db, rows, TileOut.model_validate)


@router.get("/{tile_id}")
def get_tile(access: AsAnalyst, tile_id: PathId) -> TileView:
    """Any tile can be viewed without a lease, except by an analyst who owes a second opinion on it."""
    with access.reading() as (db, project):
        tile = get_owned(db, Tile, tile_id, project_id=project.id)
        blinds.refuse_if_hidden(db, project=project, user_id=access.blind_for, tile=tile)
        return views.of_tiles(db, project=project, tiles=[tile], blind_for=access.blind_for)[0]


@router.get("/{tile_id}/similar")
def list_similar_tiles(
    access: AsAnalyst, tile_id: PathId, count: Annotated[int, Query(ge=1, le=100)] = 12
) -> list[TileOut]:
    """More like this: the unlabelled pool tiles that look most alike to the live model, nearest first."""
    try:
        with access.reading() as (db, project):
            tile = get_owned(db, Tile, tile_id, project_id=project.id)
            alike = likeness.similar_tiles(db, access.service.files, tile=tile, count=count)
            return [TileOut.model_validate(other) for other in alike]
    except likeness.NotScannedError:
        with access.changing() as (db, project):
            likeness.hasten(project, tile=db.get_one(Tile, tile_id))
        raise
