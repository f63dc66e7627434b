"""Files, by name and content, sent in each way that the API takes. Each returns what the user is told."""

import io
import json
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZipFile

from tests.support.waiting import eventually


class Sender:
    def __init__(self, site, project):
        self.site, self.project = site, project

    def scene(self, files, **date):
        """The first is the raster, and the others are its sidecars."""
        raster, *sidecars = self.uploads(files)
        dates = [{"parts": [raster], "sidecars": sidecars, **date}]
        return self.post("/scenes", {"uploads": dates, "name": uuid4().hex})

    def labels(self, files, **options):
        return self.post("/imports", {"uploads": self.uploads(files), "complete": True, **options})

    def areas(self, files, **options):
        return self.post("/areas/imports", {"uploads": self.uploads(files), **options})

    def model(self, files):
        return self.post("/models", {"upload": self.uploads(files)[0]})

    def uploads(self, files):
        return [
            self.project.call("POST", "/uploads", params={"name": name}, content=content)["id"]
            for name, content in files.items()
        ]

    def post(self, path, body):
        """Takes JSON as text too, for what Python would not write."""
        text = body if isinstance(body, str) else json.dumps(body, separators=(",", ":"))
        response = self.project.raw("POST", path, content=text, headers={"Content-Type": "application/json"})
        assert response.status_code < 500, self.site.log[-3000:]
        if response.status_code != 202:
            return response.text
        return self._result_of(response.json().get("job_id", response.json()["id"]))

    def _result_of(self, job_id):
        def ended():
            assert self.site.processes["worker"].poll() is None, "The worker passed its limits."
            job = self.project.get(f"/jobs/{job_id}")
            return job["error"] or (job["result"] and str(job["result"]))

        try:
            return eventually(ended)
        finally:
            self.project.raw("POST", f"/jobs/{job_id}/cancel")  # or one that broke would be tried again


def zipped(files, method=ZIP_DEFLATED):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
