"""Answers to analysts' clicks and boxes."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from shapely import MultiPolygon

from tilewise.imagery.scenes import raster_paths
from tilewise.imagery.tables import Scene
from tilewise.labelling.schemas import PromptOut
from tilewise.raster.reader import SceneReader
from tilewise.service import Service
from tilewise_worker.learning.interface import LearningError
from tilewise_worker.tasks.masks import outline_of

if TYPE_CHECKING:
    from tilewise_worker.learning.assist.outliner import Outliner


class Prompter:
    def __init__(self, service: Service) -> None:
        self._service = service

    def outline(self, scene_id: int, prompt: dict[str, list[float] | None]) -> dict[str, Any]:
        imagery, key = self._imagery(scene_id)
        gesture: dict[str, Any] = {name: tuple(place) for name, place in prompt.items() if place}
        try:
            mask = self._outliner.outline(imagery, key=key, **gesture)
        except LearningError as error:
            return {"failure": str(error)}
        outline = outline_of(mask) if mask else MultiPolygon()
        return PromptOut.model_validate({"outline": None if outline.is_empty else outline}).model_dump()

    def warm(self, scene_id: int, window: list[int]) -> None:
        imagery, key = self._imagery(scene_id)
        x, y, width, height = window
        with suppress(LearningError):  # the first prompt will say what is wrong
            self._outliner.warm(imagery, key=key, window=(x, y, width, height))

    @cached_property
    def _outliner(self) -> "Outliner":
        """On first use, so that a service where nobody outlines spends no memory on it."""
        from tilewise_worker.learning.assist.outliner import Outliner

        return Outliner(weights_folder=self._service.settings.weights, device=self._service.settings.device)

    def _imagery(self, scene_id: int) -> tuple[SceneReader, str]:
        with self._service.database.reading() as db:
            scene = db.get_one(Scene, scene_id)
        return SceneReader(raster_paths(self._service.files, scene), scene.raster), scene.key
