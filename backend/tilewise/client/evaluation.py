from tilewise.client.connection import Resource
from tilewise.evaluation.schemas import HoldoutIn, HoldoutOut, SampleIn
from tilewise.jobs.schemas import JobOut


class Evaluation(Resource):
    def hold_out(self, request: HoldoutIn) -> HoldoutOut:
        return self._api.ask(HoldoutOut, "POST", "/evaluation/holdouts", request)

    def queue_sample(self, request: SampleIn) -> JobOut:
        return self._api.ask(JobOut, "PUT", "/evaluation/sample", request)
