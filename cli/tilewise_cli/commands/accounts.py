"""Signing in, users, tokens and members."""

import platform
import sys
from collections.abc import Sequence
from typing import Annotated, TypeVar

from typer import Argument, Option, Typer, echo, prompt

from tilewise.accounts.schemas import Credentials, SetupIn, UserChange, UserIn, UserOut
from tilewise.client import Client
from tilewise.errors import NotFoundError
from tilewise.projects.schemas import MemberIn, MemberOut
from tilewise.projects.terms import Role
from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_rows

Person = TypeVar("Person", UserOut, MemberOut)

app = Typer()
users = Typer(help="Who can sign in.", no_args_is_help=True)
tokens = Typer(help="Your bearer tokens, for scripts.", no_args_is_help=True)
members = Typer(help="Who may work on a project.", no_args_is_help=True)
for group_name, group in {"users": users, "tokens": tokens, "members": members}.items():
    app.add_typer(group, name=group_name)


def read_password(*, is_new: bool) -> str:
    """Never an argument, which other users of the machine could see."""
    if sys.stdin.isatty():
        return str(prompt("Password", hide_input=True, confirmation_prompt=is_new))
    return sys.stdin.readline().rstrip("\r\n")


@app.command()
def login(
    name: Annotated[str, Option(prompt=True, help="Your user name.")],
    url: Annotated[
        str, Argument(envvar="TILEWISE_URL", help="The server, or the link that creates its admin.")
    ] = credentials.DEFAULT_URL,
) -> None:
    """Sign in, and keep a token for the other commands. The password is asked for, or read from a pipe."""
    url, _, setup_token = url.partition("/setup#")
    server, password = Client(url), read_password(is_new=bool(setup_token))
    if setup_token:
        server.set_up(SetupIn(token=setup_token, name=name, password=password))
    else:
        server.sign_in(Credentials(name=name, password=password))
    token = server.tokens.create(f"tilewise on {platform.node()}")
    server.sign_out()
    credentials.save(url=server.url, token=token.secret, token_id=token.id)
    echo(f"Signed in to {server.url} as {name}.")


@app.command()
def logout() -> None:
    """Revoke and forget the token that login remembered."""
    if saved := credentials.load():
        credentials.saved_login().unlink()
        Client(saved["url"], saved["token"]).tokens.revoke(int(saved["token_id"]))


@users.command("add")
def add_user(
    name: str, admin: Annotated[bool, Option("--admin", help="An admin of everything.")] = False
) -> None:
    """Add a user. Their password is asked for, or read from a pipe."""
    server = credentials.server()
    server.users.add(UserIn(name=name, password=read_password(is_new=True), is_admin=admin))


@users.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the users."""
    print_rows(credentials.server().users.all(), "id name is_admin disabled", as_json=as_json)


@users.command("change")
def change_user(
    name: str,
    admin: Annotated[bool | None, Option("--admin/--no-admin", help="An admin of everything.")] = None,
    disable: Annotated[bool | None, Option("--disable/--enable", help="Their labels stay.")] = None,
) -> None:
    """Disable a user who has left, or change whether they are an admin."""
    server = credentials.server()
    server.users.change(
        _named(name, list(server.users.all())).id, UserChange(is_admin=admin, disabled=disable)
    )


@users.command("password")
def set_password(name: str) -> None:
    """Set a user's password, which also ends their sessions and tokens."""
    server = credentials.server()
    user = _named(name, list(server.users.all()))
    server.users.set_password(user.id, read_password(is_new=True))


@tokens.command("create")
def create_token(name: str) -> None:
    """Print a new token. It is shown only this once."""
    echo(credentials.server().tokens.create(name).secret)


@tokens.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List your tokens."""
    print_rows(credentials.server().tokens.all(), "id name created_at", as_json=as_json)


@tokens.command("revoke")
def revoke_token(token_id: int) -> None:
    """Make a token useless."""
    credentials.server().tokens.revoke(token_id)


@members.command("add")
def add_member(project: ProjectName, name: str, role: Role = "analyst") -> None:
    """Give a user a role, or change it."""
    credentials.project(project).members.set(MemberIn(name=name, role=role))


@members.command("list")
def list_members(project: ProjectName, as_json: AsJson = False) -> None:
    """List the members."""
    print_rows(credentials.project(project).members.all(), "name role", as_json=as_json)


@members.command("remove")
def remove_member(project: ProjectName, name: str) -> None:
    """Take a user's role away. Their labels stay."""
    client = credentials.project(project)
    client.members.remove(_named(name, client.members.all()).user_id)


def _named(name: str, people: Sequence[Person]) -> Person:
    for person in people:
        if person.name.casefold() == name.casefold():
            return person
    raise NotFoundError(f"{name} is not among {', '.join(person.name for person in people) or 'anyone'}.")
