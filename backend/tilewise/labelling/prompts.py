"""Click or box to outline. A warm worker answers, with no job row: a late answer is of no use."""

from tilewise.errors import InvalidInputError, UnavailableError
from tilewise.imagery.tables import Scene
from tilewise.jobs.broker import Broker
from tilewise.labelling.schemas import PromptIn, PromptOut
from tilewise.projects.tables import Project

OUTLINE_TASK = "tilewise.outline"
WARM_TASK = "tilewise.warm"
ANSWER_SECONDS = 8
LARGEST_BOX = 2048


def ask(broker: Broker, *, project: Project, scene: Scene, prompt: PromptIn) -> PromptOut:
    if project.kind != "objects":
        raise InvalidInputError("Only a project for objects has outlines.")
    left, top, right, bottom = prompt.box or (prompt.point or []) * 2
    if right < 0 or bottom < 0 or left >= scene.raster.width or top >= scene.raster.height:
        return PromptOut(outline=None)
    if max(right - left, bottom - top) > LARGEST_BOX:
        raise InvalidInputError(f"The box is wider than the limit of {LARGEST_BOX:,} px. Draw the object.")
    answer = broker.ask(OUTLINE_TASK, scene.id, prompt.model_dump(), seconds=ANSWER_SECONDS)
    if answer is None or "failure" in answer:
        cause = answer["failure"] if answer else "Its worker is starting, busy or not running."
        raise UnavailableError(f"Outlining by click or box is not available. {cause} Drawing still works.")
    return PromptOut.model_validate(answer)


def warm(broker: Broker, *, project: Project) -> None:
    if project.kind == "objects":
        broker.tell("interactive", WARM_TASK, seconds=ANSWER_SECONDS)
