"""A whole server: signing in, and finding projects."""

from typing import Self

from tilewise.accounts.schemas import Credentials, SetupIn, UserOut
from tilewise.client.accounts import Tokens, Users
from tilewise.client.audit import Audit
from tilewise.client.connection import Connection
from tilewise.client.project import ProjectClient
from tilewise.errors import NotFoundError
from tilewise.projects.schemas import ProjectIn, ProjectOut


class Client:
    """Safe to share between threads. A refusal raises the matching error of `tilewise.errors`."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self._api = Connection.to(url, token)
        self.url = self._api.url
        self.users = Users(self._api)
        self.tokens = Tokens(self._api)
        self.audit = Audit(self._api)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._api.http.close()

    def set_up(self, request: SetupIn) -> UserOut:
        """Create a new server's admin, and sign in."""
        return self._api.ask(UserOut, "POST", "/setup", request)

    def sign_in(self, credentials: Credentials) -> UserOut:
        return self._api.ask(UserOut, "POST", "/session", credentials)

    def sign_out(self) -> None:
        self._api.tell("DELETE", "/session")

    def projects(self) -> list[ProjectOut]:
        return self._api.ask(list[ProjectOut], "GET", "/projects")

    def create_project(self, request: ProjectIn) -> ProjectClient:
        return ProjectClient(self._api, self._api.ask(ProjectOut, "POST", "/projects", request).id)

    def project(self, name_or_id: str | int) -> ProjectClient:
        projects = self.projects()
        named = [project for project in projects if project.name == name_or_id]
        for project in named or [project for project in projects if str(project.id) == str(name_or_id)]:
            return ProjectClient(self._api, project.id)
        names = ", ".join(project.name for project in projects) or "none"
        raise NotFoundError(f"You have no project {name_or_id}. Yours are: {names}.")
