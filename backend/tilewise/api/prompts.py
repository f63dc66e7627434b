from fastapi import APIRouter

from tilewise.api.access import AsAnalyst, PathId
from tilewise.imagery.tables import Scene, Tile
from tilewise.labelling import prompts
from tilewise.labelling.schemas import PromptIn, PromptOut
from tilewise.projects.lifecycle import get_owned

router = APIRouter(prefix="/projects/{project_id}", tags=["labelling"])


@router.post("/scenes/{scene_id}/outline")
def outline_object(access: AsAnalyst, scene_id: PathId, prompt: PromptIn) -> PromptOut:
    """Outline the object under a click or in a box. Stores nothing. 503 if no worker answers in time."""
    with access.reading() as (db, project):
        scene = get_owned(db, Scene, scene_id, project_id=project.id)
    return prompts.ask(access.service.broker, project=project, scene=scene, prompt=prompt)


@router.post("/tiles/{tile_id}/warm", status_code=204)
def warm_tile(access: AsAnalyst, tile_id: PathId) -> None:
    """Tell the worker that prompts for this tile may follow."""
    with access.reading() as (db, project):
        tile = get_owned(db, Tile, tile_id, project_id=project.id)
    prompts.warm(access.service.broker, project=project, tile=tile)
