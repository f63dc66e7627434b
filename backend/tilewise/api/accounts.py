from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from tilewise.accounts import sign_in, tokens, users
from tilewise.accounts.schemas import (
    Credentials,
    NewTokenOut,
    PasswordChange,
    SetupIn,
    SetupOut,
    TokenIn,
    TokenOut,
    UserChange,
    UserIn,
    UserOut,
)
from tilewise.accounts.tables import User
from tilewise.api.access import SESSION_COOKIE, Cookie, PathId, SignedIn, SiteAdmin, TheService, Visitor
from tilewise.api.paging import Paging
from tilewise.audit import log
from tilewise.fields import Page
from tilewise.service import Service

router = APIRouter(tags=["accounts"])


@router.get("/setup")
def get_setup(service: TheService) -> SetupOut:
    """Whether the first admin has yet to be created."""
    with service.database.reading() as db:
        return SetupOut(needed=users.setup_needed(db))


@router.post("/setup", status_code=201)
def set_up(setup: SetupIn, service: TheService, request: Request, response: Response) -> UserOut:
    """Create the first admin with the token of the link that the server printed, and sign in."""
    with service.transaction() as db:
        user = users.create_first_admin(db, secret=setup.token, name=setup.name, password=setup.password)
        log.record(db, "set_up", user.name, user_id=user.id, new=log.values(user, "is_admin"))
    return _start_session(service, user, request, response)


@router.post("/session")
def create_session(
    credentials: Credentials, service: TheService, request: Request, response: Response
) -> UserOut:
    """Sign in. Sets the session cookie."""
    address = request.client.host if request.client else ""
    user = sign_in.verify(service.database, **credentials.model_dump(), address=address)
    return _start_session(service, user, request, response)


@router.get("/session")
def get_session(user: Visitor) -> UserOut | None:
    """The caller, or null."""
    return UserOut.model_validate(user) if user else None


@router.delete("/session", status_code=204)
def end_session(service: TheService, cookie: Cookie, response: Response) -> None:
    with service.transaction() as db:
        tokens.end_session(db, secret=cookie or "")
    response.delete_cookie(SESSION_COOKIE)


@router.post("/tokens", status_code=201)
def create_token(token: TokenIn, user: SignedIn, service: TheService) -> NewTokenOut:
    """A bearer token with all of the caller's rights."""
    with service.transaction() as db:
        issued, secret = tokens.issue(db, kind="api", user_id=user.id, name=token.name)
        log.record(db, "create_token", issued.name, user_id=user.id)
    return NewTokenOut(**dict(TokenOut.model_validate(issued)), secret=secret)


@router.get("/tokens")
def list_tokens(user: SignedIn, service: TheService, paging: Paging) -> Page[TokenOut]:
    with service.database.reading() as db:
        return paging.page(db, tokens.api_tokens(user.id), TokenOut.model_validate)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: PathId, user: SignedIn, service: TheService) -> None:
    with service.transaction() as db:
        revoked = tokens.revoke(db, user_id=user.id, token_id=token_id)
        log.record(db, "revoke_token", revoked.name, user_id=user.id)


@router.post("/users", status_code=201)
def create_user(user: UserIn, admin: SiteAdmin, service: TheService) -> UserOut:
    with service.transaction() as db:
        created = users.create(db, **user.model_dump())
        log.record(db, "create_user", created.name, user_id=admin.id, new=log.values(created, "is_admin"))
        return UserOut.model_validate(created)


@router.get("/users")
def list_users(_admin: SiteAdmin, service: TheService, paging: Paging) -> Page[UserOut]:
    with service.database.reading() as db:
        return paging.page(db, select(User), UserOut.model_validate)


@router.patch("/users/{user_id}")
def change_user(user_id: PathId, request: UserChange, admin: SiteAdmin, service: TheService) -> UserOut:
    """Disable or enable a user, or change whether they are an admin. Their labels stay."""
    with service.transaction() as db:
        user, old = users.change(db, user_id=user_id, request=request)
        log.record(db, "change_user", user.name, user_id=admin.id, old=old, new=log.values(user, *old))
        return UserOut.model_validate(user)


@router.put("/users/{user_id}/password", status_code=204)
def set_password(user_id: PathId, change: PasswordChange, admin: SiteAdmin, service: TheService) -> None:
    """Also signs the user out everywhere and revokes their tokens."""
    with service.transaction() as db:
        user = users.set_password(db, user_id=user_id, password=change.password)
        log.record(db, "set_password", user.name, user_id=admin.id)


def _start_session(service: Service, user: User, request: Request, response: Response) -> UserOut:
    with service.transaction() as db:
        _, secret = tokens.issue(db, kind="session", user_id=user.id)
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(tokens.SESSION_LIFETIME.total_seconds()),
        httponly=True,
        samesite="lax",
        # A proxy hides the browser's scheme from the URL, but not from the origin.
        secure=request.headers.get("origin", str(request.url)).startswith("https:"),
    )
    return UserOut.model_validate(user)
