"""The public API, as a script would use it."""

from pathlib import Path
from uuid import uuid4

import httpx

from tests.support.waiting import eventually

PASSWORD = "correct horse battery"


class Api:
    """One caller. The verbs return the body, and fail the test on any other status than expected."""

    def __init__(self, url, *, name=None, token=None, prefix="", http=None, explain=lambda: ""):
        self.url, self.name, self.token, self.prefix, self.explain = url, name, token, prefix, explain
        self.http = http or httpx.Client(timeout=120, verify=False)  # no TLS, so skip loading certificates

    def raw(self, method, path, body=None, *, headers=None, **options):
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        url = f"{self.url}/api/v1{self.prefix}{path}"
        return self.http.request(method, url, json=body, headers=bearer | (headers or {}), **options)

    def call(self, method, path, body=None, **options):
        response = self.raw(method, path, body, **options)
        assert response.is_success, f"{response.status_code} {response.text}\n{self.explain()}"
        return response.json() if response.content else None

    def refusal(self, status, method, path, body=None, **options):
        response = self.raw(method, path, body, **options)
        assert response.status_code == status, f"{response.status_code} {response.text}"
        return response.json()["detail"]

    def get(self, path="", **params):
        return self.call("GET", path, params=params)

    def post(self, path, body=None, **params):
        return self.call("POST", path, body, params=params)

    def every(self, path, **params):
        page = self.get(path, limit=1000, **params)
        return page["items"] + (self.every(path, **params | {"after": page["next"]}) if page["next"] else [])

    def is_healthy(self):
        try:
            return self.http.get(f"{self.url}/readyz").is_success
        except httpx.TransportError:
            return False

    def anonymous(self):
        return self._like(Api, name=None, token=None, prefix="")

    def set_up(self, secret, name="admin"):
        return self._with_token("/setup", {"token": secret, "name": name, "password": PASSWORD})

    def sign_in(self, name, password):
        return self._with_token("/session", {"name": name, "password": password})

    def new_user(self, name=None):
        credentials = {"name": name or f"analyst-{uuid4().hex[:8]}", "password": PASSWORD}
        self._like(Api, prefix="").post("/users", credentials)
        return self.anonymous().sign_in(**credentials)

    def new_project(self, kind="change", *, total=100, batch=4, **settings):
        body = {
            "name": f"Project {uuid4().hex[:8]}",
            "kind": kind,
            "budget": {"total": total, "batch": batch},
        }
        return self.project(self.post("/projects", body | settings)["id"])

    def project(self, project_id):
        return self._like(ProjectApi, prefix=f"/projects/{project_id}")

    def _with_token(self, path, credentials):
        self.post(path, credentials)
        token = self.post("/tokens", {"name": "tests"})["secret"]
        self.call("DELETE", "/session")
        return self._like(Api, name=credentials["name"], token=token)

    def _like(self, kind, **changes):
        same = {name: getattr(self, name) for name in ("name", "token", "prefix", "http", "explain")}
        return kind(self.url, **same | changes)


class ProjectApi(Api):
    @property
    def id(self):
        return int(self.prefix.rpartition("/")[2])

    def member(self, user=None, role="analyst"):
        """The project as a member sees it; by default a new user."""
        user = user or self.new_user()
        self.post("/members", {"name": user.name, "role": role})
        return user.project(self.id)

    def upload(self, path):
        return self.call(
            "POST", "/uploads", params={"name": Path(path).name}, content=Path(path).read_bytes()
        )["id"]

    def add_scene(self, *paths, **settings):
        return self.post("/scenes", {"uploads": [self.upload(path) for path in paths], **settings})

    def import_labels(self, *paths, **settings):
        uploads = [self.upload(path) for path in paths]
        return self.post("/imports", {"uploads": uploads, "complete": True} | settings)

    def finished(self, job_id):
        return eventually(
            lambda: (job := self.get(f"/jobs/{job_id}"))["finished_at"] and job, explain=self.explain
        )

    def settled(self, seconds=200):
        def idle_status():
            return not (status := self.get("/status"))["working"] and status

        return eventually(idle_status, seconds=seconds, explain=self.explain)

    def jobs(self, kind):
        """Oldest first."""
        return self.every("/jobs", kind=kind)[::-1]

    def set_budget(self, total, batch, **more):
        return self.call("PUT", "/budget", {"total": total, "batch": batch, **more})

    def lease(self, count=1):
        return self.post("/leases", {"count": count})["leases"]

    def leased_tiles(self, count=1):
        return [lease["tile"] for lease in self.lease(count)]

    def label(self, tile, answer, **more):
        return self.post("/labels", label_for(tile, answer, **more))["label"]


def label_for(tile, answer, **more):
    reason = {"skip_reason": "cloud"} if answer == "skipped" else {}
    return (
        {"id": str(uuid4()), "tile_id": tile["id"], "based_on": tile["revision"], "answer": answer}
        | reason
        | more
    )


def drawing(left, top, right, bottom, **more):
    """The edit that adds a rectangle."""
    outline = [[[[left, top], [right, top], [right, bottom], [left, bottom]]]]
    return {"object_id": str(uuid4()), "class_name": "aircraft", "outline": outline} | more
