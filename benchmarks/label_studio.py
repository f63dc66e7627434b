"""Label Studio under gunicorn, on loopback, with everything that would call another host turned off."""

import json
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
import psycopg

from benchmarks.analysts import Analyst, Line
from benchmarks.measuring import Usage, watched
from benchmarks.peers import programs_of
from tests.support.servers import Postgres, free_port, kill_tree
from tests.support.waiting import eventually
from tilewise.projects.terms import Kind

WORKERS = 4

_SILENT = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
# It has no API that adds a user to an organisation with a token.
_ADD_USERS = """
from organizations.models import Organization
from rest_framework.authtoken.models import Token
from users.models import User

for number, key in enumerate({tokens}):
    user = User.objects.create_user(email=f"{{number}}@example.com")
    team = Organization.objects.first() or Organization.create_organization(
        created_by=user, title="Analysts", legacy_api_tokens_enabled=True
    )
    team.add_user(user)
    user.active_organization = team
    user.save()
    Token.objects.filter(user=user).update(key=key)
"""
_FORMS: dict[Kind, str] = {
    "change": '<Image name="before" value="$before"/><Image name="tile" value="$tile"/>'
    '<Choices name="answer" toName="tile"><Choice value="changed"/><Choice value="unchanged"/></Choices>',
    "objects": '<Image name="tile" value="$tile"/>'
    '<PolygonLabels name="answer" toName="tile"><Label value="aircraft"/></PolygonLabels>',
}


@dataclass(frozen=True)
class LabelStudio:
    url: str
    tokens: list[str]
    process: psutil.Process
    database_url: str

    def new_project(self, kind: Kind, *, tasks: int) -> tuple[int, Usage]:
        """With what its import took: one request, whose tasks name their images."""
        line, dates = self._line(0), ("before", "tile") if kind == "change" else ("tile",)
        form = {"title": f"{kind} {tasks}", "label_config": f"<View>{_FORMS[kind]}</View>"}
        project = line.call("POST", "/api/projects/", form)["id"]
        listed = [{date: f"/data/{date}/{number}.png" for date in dates} for number in range(tasks)]
        with watched(self.process) as usage:
            imported = line.call("POST", f"/api/projects/{project}/import", listed)
        assert imported["task_count"] == tasks
        with psycopg.connect(self.database_url) as db:
            db.execute("ANALYZE")  # or it would be timed on plans for an empty table
        return project, usage

    def analyst(self, number: int, project: int, *, outline: list[list[float]] | None) -> Analyst:
        """With an outline in percent of the tile, or else a choice."""
        line = self._line(number)
        answer: dict[str, Any] = (
            {"type": "polygonlabels", "value": {"points": outline, "polygonlabels": ["aircraft"]}}
            if outline
            else {"type": "choices", "value": {"choices": ["unchanged"]}}
        )
        label = {"result": [{"from_name": "answer", "to_name": "tile", **answer}], "lead_time": 2.0}
        while True:
            task = line.call("GET", f"/api/projects/{project}/next/")
            yield line.call("POST", f"/api/tasks/{task['id']}/annotations/", label)["id"]

    def stored_labels(self, project: int) -> list[int]:
        with psycopg.connect(self.database_url) as db:
            return [
                id_
                for (id_,) in db.execute("SELECT id FROM task_completion WHERE project_id = %s", [project])
            ]

    def _line(self, user: int) -> Line:
        return Line(self.url, f"Token {self.tokens[user]}")


@contextmanager
def label_studio(folder: Path, postgres: Postgres, *, users: int) -> Iterator[LabelStudio]:
    programs, database_url, port = programs_of("label-studio"), postgres.new_database(), free_port()
    [package] = programs.parent.glob("lib/*/site-packages/label_studio")
    database = urlsplit(database_url)
    settings = _SILENT | {
        "BASE_DATA_DIR": folder / "label-studio",
        "DJANGO_DB": "postgresql",
        "POSTGRE_HOST": database.hostname,
        "POSTGRE_PORT": database.port,
        "POSTGRE_USER": database.username,
        "POSTGRE_PASSWORD": database.password,
        "POSTGRE_NAME": database.path[1:],
    }
    environment = os.environ | {f"LABEL_STUDIO_{name}": str(value) for name, value in settings.items()}
    environment |= {"DJANGO_SETTINGS_MODULE": "core.settings.label_studio", "PYTHONPATH": str(package)}
    tokens, log = [secrets.token_hex(20) for _ in range(users)], folder / "label-studio.log"

    with log.open("w") as output:
        here: dict[str, Any] = {"env": environment, "cwd": folder, "stdout": output, "stderr": output}
        for command in (["migrate"], ["shell", "-c", _ADD_USERS.format(tokens=json.dumps(tokens))]):
            assert subprocess.run([programs / "django-admin", *command], **here).returncode == 0, (
                log.read_text()
            )
        options = f"--workers {WORKERS} --preload --no-control-socket --timeout 600 --bind 127.0.0.1:{port}"
        process = psutil.Popen([programs / "gunicorn", *options.split(), "core.wsgi:application"], **here)
    try:
        eventually(lambda: len(process.children()) >= WORKERS, explain=log.read_text)
        yield LabelStudio(f"http://127.0.0.1:{port}", tokens, process, database_url)
    finally:
        kill_tree(process)
