"""The server and token that `tilewise login` remembers. TILEWISE_URL and TILEWISE_TOKEN take their place."""

import json
import os
from pathlib import Path
from typing import Annotated

from platformdirs import user_config_path
from typer import Argument

from tilewise.client import Client, ProjectClient
from tilewise.errors import NotSignedInError

DEFAULT_URL = "http://127.0.0.1:8000"

ProjectName = Annotated[str, Argument(metavar="PROJECT", help="Its name or id.", show_default=False)]


def saved_login() -> Path:
    return user_config_path("tilewise", appauthor=False) / "login.json"


def save(*, url: str, token: str, token_id: int) -> None:
    saved_login().parent.mkdir(parents=True, exist_ok=True)
    saved_login().touch(mode=0o600)
    saved_login().write_text(json.dumps({"url": url, "token": token, "token_id": token_id}), encoding="utf-8")


def load() -> dict[str, str]:
    return dict(json.loads(saved_login().read_bytes())) if saved_login().exists() else {}


def server() -> Client:
    saved = load()
    url = (os.environ.get("TILEWISE_URL") or saved.get("url") or DEFAULT_URL).rstrip("/")
    # A saved token goes only to the server that gave it.
    token = os.environ.get("TILEWISE_TOKEN") or (saved["token"] if saved.get("url") == url else None)
    if not token:
        raise NotSignedInError(
            f"You are not signed in to {url}. Run `tilewise login`, or set TILEWISE_TOKEN."
        )
    return Client(url, token)


def project(name_or_id: str) -> ProjectClient:
    return server().project(name_or_id)
