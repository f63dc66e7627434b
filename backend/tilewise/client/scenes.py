from collections.abc import Iterator

from tilewise.client.connection import Resource
from tilewise.imagery.schemas import SceneChange, SceneIn, SceneOut
from tilewise.imagery.terms import SceneRole


class Scenes(Resource):
    def all(self, *, role: SceneRole | None = None) -> Iterator[SceneOut]:
        return self._api.every(SceneOut, "/scenes", role=role)

    def add(self, request: SceneIn) -> SceneOut:
        """A worker ingests it, in the job that the answer names."""
        return self._api.ask(SceneOut, "POST", "/scenes", request)

    def change(self, scene_id: int, changes: SceneChange) -> SceneOut:
        return self._api.ask(SceneOut, "PATCH", f"/scenes/{scene_id}", changes)
