from fastapi import APIRouter

from tilewise.api.access import AsAnalyst, PathId
from tilewise.imagery.tables import Scene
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


@router.post("/outliner/warm", status_code=204)
def warm_outliner(access: AsAnalyst) -> None:
    """Tell the worker that clicks and boxes may follow, so that it loads its network."""
    with access.reading() as (_, project):
        prompts.warm(access.service.broker, project=project)
