from collections.abc import Iterator

from tilewise.client.connection import Resource
from tilewise.errors import NotFoundError
from tilewise.loop.schemas import StatusOut
from tilewise.models.schemas import ModelOut, RollbackIn


class Models(Resource):
    def all(self) -> Iterator[ModelOut]:
        return self._api.every(ModelOut, "/models")

    def numbered(self, number: int) -> ModelOut:
        for model in self.all():
            if model.number == number:
                return model
        raise NotFoundError(f"There is no model {number}. See `tilewise models list`.")

    def train(self) -> StatusOut:
        """Now, or after the training that is running."""
        return self._api.ask(StatusOut, "POST", "/trainings")

    def roll_back(self, model_id: int) -> ModelOut:
        """The model stays live until `release`."""
        return self._api.ask(ModelOut, "PUT", "/rollback", RollbackIn(model_id=model_id))

    def release(self) -> None:
        self._api.tell("DELETE", "/rollback")
