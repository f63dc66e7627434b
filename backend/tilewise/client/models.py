from collections.abc import Iterator
from pathlib import Path

from tilewise.client.connection import Resource
from tilewise.errors import NotFoundError
from tilewise.jobs.schemas import JobOut
from tilewise.loop.schemas import StatusOut
from tilewise.models.schemas import ModelImportIn, ModelOut, RollbackIn


class Models(Resource):
    def all(self) -> Iterator[ModelOut]:
        return self._api.every(ModelOut, "/models")

    def numbered(self, number: int) -> ModelOut:
        for model in self.all():
            if model.number == number:
                return model
        raise NotFoundError(f"There is no model {number}. See `tilewise models list`.")

    def live(self) -> ModelOut:
        if model := self._api.ask(StatusOut, "GET", "/status").model:
            return model
        raise NotFoundError("There is no model yet. Complete a round, or import one.")

    def train(self) -> StatusOut:
        """Now, or after the training that is running."""
        return self._api.ask(StatusOut, "POST", "/trainings")

    def export(self, model_id: int, destination: Path) -> None:
        """As a zip of safetensors and a JSON description."""
        self._api.download(f"/models/{model_id}/file", destination)

    def start_import(self, upload_id: int) -> JobOut:
        """Of an exported model's zip. The job's result has the `model_id`."""
        return self._api.ask(JobOut, "POST", "/models", ModelImportIn(upload=upload_id))

    def roll_back(self, model_id: int) -> ModelOut:
        """The model stays live until `release`."""
        return self._api.ask(ModelOut, "PUT", "/rollback", RollbackIn(model_id=model_id))

    def release(self) -> None:
        self._api.tell("DELETE", "/rollback")
