"""The real service and its workers in the test's process, where data jobs are done as a request returns."""

from functools import cached_property
from itertools import count
from zipfile import ZipFile

from fastapi.testclient import TestClient

from tests.support.api import Api
from tilewise.accounts import tokens, users
from tilewise.api.app import create_app
from tilewise.schema import migrate
from tilewise.service import Service
from tilewise.settings import Settings
from tilewise_worker.tasks.worker import Worker

URL = "http://127.0.0.1"


class InProcess:
    def __init__(self, folder, **settings):
        self.service = Service(Settings(data=folder / "data", **settings))
        self._folder, self._downloads = folder, count()
        migrate(self.service.database)
        with self.service.transaction() as db:
            user = users.create(db, name="=admin", password="correct horse battery", is_admin=True)
            _, token = tokens.issue(db, kind="api", user_id=user.id, name="tests")
        self.client, self._data_worker = TestClient(create_app(self.service)), Worker(self.service, ["data"])
        self.admin = Api(URL, name=user.name, token=token, http=self)

    def request(self, method, *arguments, **options):
        response = self.client.request(method, *arguments, **options)
        if method != "GET":
            self._data_worker.drain("data")
        return response

    @cached_property
    def model_worker(self):
        return Worker(self.service, ["model"])

    def done(self, project, job):
        """Model work waits until this is called."""
        if job["kind"] not in ("export", "import"):
            self.model_worker.drain("model")
        return project.get(f"/jobs/{job['id']}")

    def download(self, project, job):
        """The job's result, and its file."""
        job = self.done(project, job)
        assert job["state"] == "succeeded", job["error"]
        path = self._folder / f"{next(self._downloads)}-{job['result']['file']}"
        path.write_bytes(project.raw("GET", f"/jobs/{job['id']}/file").content)
        return job["result"], path

    def export(self, project, form, **more):
        result, path = self.download(project, project.post("/exports", {"format": form, **more}))
        return result["summary"], unpacked(path)

    def predict(self, project, **more):
        result, path = self.download(project, project.post("/predictions", more))
        return result, unpacked(path)


def unpacked(path):
    if path.suffix != ".zip":
        return path
    with ZipFile(path) as archive:
        archive.extractall(path.with_suffix(""))
    return path.with_suffix("")
