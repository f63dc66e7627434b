from tilewise.client.connection import Resource
from tilewise.client.jobs import Jobs
from tilewise.errors import InvalidInputError
from tilewise.exchange.schemas import ImportIn, ImportReport
from tilewise.jobs.schemas import JobOut


class Imports(Resource):
    def start(self, request: ImportIn) -> JobOut:
        return self._api.ask(JobOut, "POST", "/imports", request)

    def report(self, job: JobOut) -> ImportReport:
        """Waits for an import, or a dry run, to succeed."""
        if job.kind != "import":
            raise InvalidInputError(
                f"Job {job.id} is not an import. Give the number that the dry run printed."
            )
        return ImportReport.model_validate(Jobs(self._api).result(job))
