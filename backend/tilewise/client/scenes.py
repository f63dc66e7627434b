from collections.abc import Iterator

from tilewise.client.connection import Resource
from tilewise.imagery.schemas import SceneChange, SceneIn, SceneOut, UploadOut
from tilewise.imagery.terms import SceneRole
from tilewise.intake.schemas import FolderIn, FoldersOut, PlanIn, PlanOut
from tilewise.jobs.schemas import JobOut


class Scenes(Resource):
    def all(self, *, role: SceneRole | None = None) -> Iterator[SceneOut]:
        return self._api.every(SceneOut, "/scenes", role=role)

    def add(self, request: SceneIn) -> SceneOut:
        """A worker ingests it, in the job that the answer names."""
        return self._api.ask(SceneOut, "POST", "/scenes", request)

    def unused_uploads(self) -> Iterator[UploadOut]:
        return self._api.every(UploadOut, "/uploads")

    def plan(self, request: PlanIn) -> PlanOut:
        return self._api.ask(PlanOut, "POST", "/plan", request)

    def import_folder(self, request: FolderIn) -> JobOut:
        """The job's result is a `Collected`."""
        return self._api.ask(JobOut, "POST", "/folders", request)

    def folders(self) -> FoldersOut:
        return self._api.ask(FoldersOut, "GET", "/folders")

    def forget_folder(self, folder_id: int) -> None:
        self._api.tell("DELETE", f"/folders/{folder_id}")

    def change(self, scene_id: int, changes: SceneChange) -> SceneOut:
        return self._api.ask(SceneOut, "PATCH", f"/scenes/{scene_id}", changes)
