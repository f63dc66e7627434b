"""Requests to one server, and its refusals as the errors that it raised."""

from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import httpx
from pydantic import BaseModel, TypeAdapter

from tilewise.errors import HTTP_STATUS, InvalidInputError, TilewiseError, UnavailableError
from tilewise.fields import Page

Answer = TypeVar("Answer")

POLL_SECONDS = 0.1
LARGEST_PAGE = 1000

_ERRORS = {status: error for error, status in HTTP_STATUS.items()}


@dataclass(frozen=True)
class Connection:
    url: str
    http: httpx.Client
    prefix: str = "/api/v1"

    @classmethod
    def to(cls, url: str, token: str | None) -> Self:
        if not url.startswith(("http://", "https://")):
            raise InvalidInputError(
                f"{url} is not a server's address. Give one such as http://127.0.0.1:8000."
            )
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        return cls(url.rstrip("/"), httpx.Client(headers=headers, timeout=httpx.Timeout(600, connect=10)))

    def under(self, path: str) -> Self:
        return replace(self, prefix=self.prefix + path)

    def ask(
        self, answer: type[Answer], method: str, path: str = "", body: BaseModel | None = None, **query: Any
    ) -> Answer:
        content = None if body is None else body.model_dump(mode="json", exclude_unset=True)
        return self._answer(answer, method, path, query, json=content)

    def tell(self, method: str, path: str = "", body: BaseModel | None = None) -> None:
        self.ask(type(None), method, path, body)

    def every(self, item: type[Answer], path: str, **query: Any) -> Iterator[Answer]:
        """A list's items, a page at a time as they are needed."""
        page_of: type[Page[Answer]] = Page[item]  # type: ignore[valid-type]
        query = {"limit": LARGEST_PAGE} | query
        while True:
            page = self.ask(page_of, "GET", path, **query)
            yield from page.items
            if page.next is None:
                return
            query["after"] = page.next

    def send_file(self, answer: type[Answer], path: str, file: Path, **query: Any) -> Answer:
        with file.open("rb") as content:
            return self._answer(answer, "POST", path, query, content=content)

    def download(self, path: str, destination: Path, **query: Any) -> None:
        """The destination is replaced only once all of the file has come."""
        partial = destination.with_name(f"{destination.name}.partial")
        try:
            with self._response("GET", path, query) as response, partial.open("wb") as file:
                file.writelines(response.iter_bytes())
            partial.replace(destination)
        finally:
            partial.unlink(missing_ok=True)

    def _answer(
        self, answer: type[Answer], method: str, path: str, query: dict[str, Any], **content: Any
    ) -> Answer:
        with self._response(method, path, query, **content) as response:
            parsed: Answer = _parser(cast(Hashable, answer)).validate_json(response.read() or b"null")
            return parsed

    @contextmanager
    def _response(
        self, method: str, path: str, query: dict[str, Any], **content: Any
    ) -> Iterator[httpx.Response]:
        given = {name: value for name, value in query.items() if value is not None}
        try:
            request = self.http.build_request(method, self.url + self.prefix + path, params=given, **content)
            with closing(self.http.send(request, stream=True)) as response:
                self._check(response)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnavailableError(
                f"{self.url} did not answer in full ({error}). Is Tilewise running there?"
            ) from error

    def _check(self, response: httpx.Response) -> None:
        form = response.headers.get("content-type", "")
        if response.is_success and not form.startswith("text/html"):
            return
        response.read()
        detail = response.json().get("detail") if "json" in form else None
        if not detail:
            raise TilewiseError(f"{self.url} did not answer as Tilewise does (HTTP {response.status_code}).")
        raise _ERRORS.get(response.status_code, TilewiseError)(detail)


class Resource:
    """A group of calls on one connection."""

    def __init__(self, api: Connection) -> None:
        self._api = api


@cache
def _parser(answer: Any) -> TypeAdapter[Any]:
    return TypeAdapter(answer)
