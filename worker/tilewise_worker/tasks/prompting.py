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
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.tasks.masks import outline_of

if TYPE_CHECKING:
    from tilewise_worker.learning.assist.outliner import Outliner


class Prompter:
    def __init__(self, service: Service) -> None:
        self._service = service

    def outline(self, scene_id: int, prompt: dict[str, list[float]]) -> dict[str, Any]:
        with self._service.database.reading() as db:
            scene = db.get_one(Scene, scene_id)
        imagery = SceneReader(raster_paths(self._service.files, scene), scene.raster)
        try:
            if prompt["box"]:
                mask = self._outliner.in_box(imagery, prompt["box"])
            else:
                mask = self._outliner.at_point(imagery, prompt["point"])
        except LearningError as error:
            return {"failure": str(error)}
        outline = outline_of(mask) if mask else MultiPolygon()
        return PromptOut.model_validate({"outline": None if outline.is_empty else outline}).model_dump()

    def warm(self) -> None:
        with suppress(LearningError):  # the first prompt will say what is wrong
            _ = self._outliner

    @cached_property
    def _outliner(self) -> "Outliner":
        """On first use, so that a service where nobody outlines spends no memory on it."""
        from tilewise_worker.learning.assist.outliner import Outliner

        return Outliner(weights_folder=self._service.settings.weights, device=self._service.settings.device)
