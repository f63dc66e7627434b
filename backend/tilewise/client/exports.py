from tilewise.client.connection import Resource
from tilewise.exports.schemas import ExportIn
from tilewise.jobs.schemas import JobOut
from tilewise.predictions.schemas import PredictIn


class Exports(Resource):
    """Each starts a job, whose file `jobs.download` waits for and saves."""

    def labels(self, request: ExportIn) -> JobOut:
        return self._api.ask(JobOut, "POST", "/exports", request)

    def predictions(self, request: PredictIn) -> JobOut:
        return self._api.ask(JobOut, "POST", "/predictions", request)
