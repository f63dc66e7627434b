"""Who is calling, and whether they may. Every route that is not public depends on something here."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.orm import Session

from tilewise.accounts import tokens
from tilewise.accounts.tables import User
from tilewise.audit import log
from tilewise.audit.terms import Action
from tilewise.errors import ForbiddenError, NotSignedInError
from tilewise.fields import MAX_ID
from tilewise.loop import advance
from tilewise.projects import members
from tilewise.projects.tables import Project
from tilewise.projects.terms import Role
from tilewise.service import Service

SESSION_COOKIE = "tilewise_session"
_SIGN_IN = "Sign in, or send a valid token as 'Authorization: Bearer …'."

PathId = Annotated[int, Path(ge=1, le=MAX_ID)]
Cookie = Annotated[str | None, Depends(APIKeyCookie(name=SESSION_COOKIE, auto_error=False))]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


async def _presented(bearer: _Bearer, cookie: Cookie) -> dict[str, object] | None:
    if bearer is not None:
        return tokens.presenting(bearer.credentials, "api")
    return tokens.presenting(cookie, "session") if cookie else None


_Presented = Annotated[dict[str, object] | None, Depends(_presented)]


def _visitor(service: TheService, presented: _Presented) -> User | None:
    with service.database.reading() as db:
        return db.scalar(tokens.OWNER, presented) if presented else None


Visitor = Annotated[User | None, Depends(_visitor)]


def _signed_in(user: Visitor) -> User:
    if user is None:
        raise NotSignedInError(_SIGN_IN)
    return user


SignedIn = Annotated[User, Depends(_signed_in)]


def _site_admin(user: SignedIn) -> User:
    if not user.is_admin:
        raise ForbiddenError("Only an admin of the whole service can do this.")
    return user


SiteAdmin = Annotated[User, Depends(_site_admin)]


@dataclass(frozen=True)
class ProjectAccess:
    """Routes open their transactions themselves, so each commits before its response and in one thread."""

    service: Service
    user_id: int
    project_id: int
    role: Role

    @property
    def blind_for(self) -> int | None:
        """Whose second opinions limit what is shown. Reviewers and admins may look at any label."""
        return self.user_id if self.role == "analyst" else None

    @contextmanager
    def reading(self) -> Iterator[tuple[Session, Project]]:
        with self.service.database.reading() as db:
            yield db, db.get_one(Project, self.project_id)

    def locked(self) -> AbstractContextManager[tuple[Session, Project]]:
        return advance.locked(self.service, self.project_id)

    def changing(self) -> AbstractContextManager[tuple[Session, Project]]:
        return advance.changing(self.service, self.project_id)

    def audit(
        self,
        db: Session,
        action: Action,
        subject: str = "",
        *,
        old: log.Values | None = None,
        new: log.Values | None = None,
    ) -> None:
        """In the transaction of the change, so that neither is stored without the other."""
        project = db.get_one(Project, self.project_id)
        log.record(db, action, subject, user_id=self.user_id, project=project, old=old, new=new)

    def audit_download(self, action: Action, subject: str) -> None:
        """Before the first byte is sent, so that nothing leaves unrecorded."""
        with self.service.transaction() as db:
            self.audit(db, action, subject)


@dataclass(frozen=True)
class _AtLeast:
    role: Role

    def __call__(self, project_id: PathId, service: TheService, presented: _Presented) -> ProjectAccess:
        with service.database.glancing() as db:
            caller = presented and db.execute(members.CALLER, presented | {"project_id": project_id}).first()
        if not caller:
            raise NotSignedInError(_SIGN_IN)
        role = members.require_role(caller, project_id=project_id, least=self.role)
        return ProjectAccess(service, caller.id, project_id, role)


AsAnalyst = Annotated[ProjectAccess, Depends(_AtLeast("analyst"))]
AsReviewer = Annotated[ProjectAccess, Depends(_AtLeast("reviewer"))]
AsAdmin = Annotated[ProjectAccess, Depends(_AtLeast("admin"))]
