"""Signing in, users, tokens and members."""

import platform
import sys
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer, echo, prompt

from tilewise.errors import NotFoundError
from tilewise_cli import credentials
from tilewise_cli.client import Client
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_rows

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
    server, body = Client(url), {"name": name, "password": read_password(is_new=bool(setup_token))}
    if setup_token:
        server.send("POST", "/setup", body | {"token": setup_token})
    else:
        server.send("POST", "/session", body)
    token = server.send("POST", "/tokens", {"name": f"tilewise on {platform.node()}"})
    server.send("DELETE", "/session")
    credentials.save(url=server.url, token=token["secret"], token_id=token["id"])
    echo(f"Signed in to {server.url} as {name}.")


@app.command()
def logout() -> None:
    """Revoke and forget the token that login remembered."""
    if saved := credentials.load():
        credentials.saved_login().unlink()
        Client(saved["url"], saved["token"]).send("DELETE", f"/tokens/{saved['token_id']}")


@users.command("add")
def add_user(
    name: str, admin: Annotated[bool, Option("--admin", help="An admin of everything.")] = False
) -> None:
    """Add a user. Their password is asked for, or read from a pipe."""
    server = credentials.server()
    server.send("POST", "/users", {"name": name, "password": read_password(is_new=True), "is_admin": admin})


@users.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the users."""
    print_rows(credentials.server().every("/users"), "id name is_admin", as_json=as_json)


@users.command("password")
def set_password(name: str) -> None:
    """Set a user's password, which also ends their sessions and tokens."""
    server = credentials.server()
    user = _named(name, list(server.every("/users")))
    server.send("PUT", f"/users/{user['id']}/password", {"password": read_password(is_new=True)})


@tokens.command("create")
def create_token(name: str) -> None:
    """Print a new token. It is shown only this once."""
    echo(credentials.server().send("POST", "/tokens", {"name": name})["secret"])


@tokens.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List your tokens."""
    print_rows(credentials.server().every("/tokens"), "id name created_at", as_json=as_json)


@tokens.command("revoke")
def revoke_token(token_id: int) -> None:
    """Make a token useless."""
    credentials.server().send("DELETE", f"/tokens/{token_id}")


@members.command("add")
def add_member(
    project: ProjectName, name: str, role: Literal["analyst", "reviewer", "admin"] = "analyst"
) -> None:
    """Give a user a role, or change it."""
    credentials.project(project).send("POST", "/members", {"name": name, "role": role})


@members.command("list")
def list_members(project: ProjectName, as_json: AsJson = False) -> None:
    """List the members."""
    print_rows(credentials.project(project).get("/members"), "name role", as_json=as_json)


@members.command("remove")
def remove_member(project: ProjectName, name: str) -> None:
    """Take a user's role away. Their labels stay."""
    client = credentials.project(project)
    client.send("DELETE", f"/members/{_named(name, client.get('/members'))['user_id']}")


def _named(name: str, people: list[Any]) -> Any:
    for person in people:
        if person["name"].casefold() == name.casefold():
            return person
    raise NotFoundError(f"{name} is not among {', '.join(person['name'] for person in people) or 'anyone'}.")
