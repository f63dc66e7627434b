"""The commands' line to a running server."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

from tilewise.errors import InvalidInputError, NotFoundError, TilewiseError, UnavailableError

POLL_SECONDS = 0.25


class Client:
    def __init__(self, url: str, token: str | None = None, *, prefix: str = "") -> None:
        self.url, self._token = url.rstrip("/"), token
        if not self.url.startswith(("http://", "https://")):
            raise InvalidInputError(
                f"{url} is not a server's address. Give one such as http://127.0.0.1:8000."
            )
        self._http = httpx.Client(
            base_url=f"{self.url}/api/v1{prefix}",
            headers={"Authorization": f"Bearer {token.strip()}"} if token else {},
            timeout=httpx.Timeout(600, connect=10),
        )

    def project(self, name_or_id: str) -> "Client":
        """A client whose paths start at that project."""
        projects = self.get("/projects")
        for key in ("name", "id"):
            for project in projects:
                if str(project[key]) == name_or_id:
                    return Client(self.url, self._token, prefix=f"/projects/{project['id']}")
        names = ", ".join(project["name"] for project in projects) or "none"
        raise NotFoundError(f"You have no project {name_or_id}. Yours are: {names}.")

    def send(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        response = self._open(method, path, json=body, **options)
        return response.json() if response.read() else None

    def get(self, path: str = "", **params: Any) -> Any:
        return self.send("GET", path, params=without_nones(params))

    def every(self, path: str, **params: Any) -> Iterator[Any]:
        page = self.get(path, limit=1000, **params)
        yield from page["items"]
        while page["next"] is not None:
            page = self.get(path, limit=1000, after=page["next"], **params)
            yield from page["items"]

    def upload(self, path: Path) -> int:
        with path.open("rb") as file:
            return int(self.send("POST", "/uploads", params={"name": path.name}, content=file)["id"])

    def download(self, path: str, destination: Path, **params: Any) -> None:
        """The destination is replaced only once all of the file has come."""
        response = self._open("GET", path, params=without_nones(params))
        partial = destination.with_name(f"{destination.name}.partial")
        try:
            with partial.open("wb") as file:
                file.writelines(response.iter_bytes())
            partial.replace(destination)
        except httpx.HTTPError as error:
            raise UnavailableError(f"The download from {self.url} broke off ({error}). Try again.") from error
        finally:
            partial.unlink(missing_ok=True)

    def finished(self, job_id: int) -> Any:
        """Waits for a job to end, however it ends."""
        while (job := self.get(f"/jobs/{job_id}"))["finished_at"] is None:
            time.sleep(POLL_SECONDS)
        return job

    def result_of(self, job: Any) -> Any:
        job = self.finished(job["id"])
        if job["state"] != "succeeded":
            raise TilewiseError(job["error"] or f"Job {job['id']} was cancelled.")
        return job["result"]

    def settled(self) -> Any:
        """Waits until the project has no work left, and returns its status."""
        while (status := self.get("/status"))["working"]:
            time.sleep(POLL_SECONDS)
        return status

    def _open(self, method: str, path: str, **options: Any) -> httpx.Response:
        url = str(self._http.base_url).rstrip("/") + path
        try:
            response = self._http.send(self._http.build_request(method, url, **options), stream=True)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnavailableError(
                f"{self.url} did not answer ({error}). Is Tilewise running there?"
            ) from error
        is_json = "json" in response.headers.get("content-type", "")
        if response.is_success and (is_json or response.status_code == 204):
            return response
        response.read()
        detail = response.json().get("detail") if is_json else None
        raise TilewiseError(
            detail or f"{self.url} did not answer as Tilewise does (HTTP {response.status_code})."
        )


def without_nones(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
