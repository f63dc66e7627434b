from tilewise.client.connection import Resource
from tilewise.exchange.schemas import ImportIn
from tilewise.jobs.schemas import JobOut


class Imports(Resource):
    def start(self, request: ImportIn) -> JobOut:
        return self._api.ask(JobOut, "POST", "/imports", request)
