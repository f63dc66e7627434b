"""One project: its settings and its loop, and the way to all that it holds."""

import time
from pathlib import Path

from tilewise.client.accounts import Members
from tilewise.client.areas import Areas
from tilewise.client.audit import Audit
from tilewise.client.connection import POLL_SECONDS, Connection
from tilewise.client.evaluation import Evaluation
from tilewise.client.exports import Exports
from tilewise.client.imports import Imports
from tilewise.client.jobs import Jobs
from tilewise.client.labels import Labels
from tilewise.client.models import Models
from tilewise.client.reviews import Reviews
from tilewise.client.scenes import Scenes
from tilewise.imagery.schemas import UploadOut
from tilewise.loop.schemas import BudgetOut, RunOut, StatusOut
from tilewise.projects.schemas import BudgetIn, ProjectChange, ProjectOut, ScheduleIn, ScheduleOut

_LONG_POLL_SECONDS = 20
"""Within any proxy's patience."""


class ProjectClient:
    def __init__(self, server: Connection, project_id: int) -> None:
        self.id = project_id
        self._api = server.under(f"/projects/{project_id}")
        self.areas = Areas(self._api)
        self.audit = Audit(self._api)
        self.evaluation = Evaluation(self._api)
        self.exports = Exports(self._api)
        self.imports = Imports(self._api)
        self.jobs = Jobs(self._api)
        self.labels = Labels(self._api)
        self.members = Members(self._api)
        self.models = Models(self._api)
        self.reviews = Reviews(self._api)
        self.scenes = Scenes(self._api)

    def settings(self) -> ProjectOut:
        return self._api.ask(ProjectOut, "GET")

    def change(self, changes: ProjectChange) -> ProjectOut:
        return self._api.ask(ProjectOut, "PATCH", "", changes)

    def delete(self) -> None:
        """Only while it has no ingested scene."""
        self._api.tell("DELETE")

    def upload(self, file: Path, *, name: str | None = None) -> int:
        """Returns the id that names the file in a scene or an import."""
        return self._api.send_file(UploadOut, "/uploads", file, name=name or file.name).id

    def status(self) -> StatusOut:
        return self._api.ask(StatusOut, "GET", "/status")

    def settled(self) -> StatusOut:
        """Waits until the loop has no work left."""
        while (status := self.status()).working:
            time.sleep(POLL_SECONDS)
        return status

    def run(self) -> RunOut:
        """Do what a schedule does, and wait for all of it."""
        run = self._api.ask(RunOut, "POST", "/runs")
        while run.outcome == "running":
            run = self._api.ask(RunOut, "GET", "/runs", since=run.since.isoformat(), wait=_LONG_POLL_SECONDS)
        return run

    def set_budget(self, budget: BudgetIn) -> BudgetOut:
        return self._api.ask(BudgetOut, "PUT", "/budget", budget)

    def set_schedule(self, schedule: ScheduleIn) -> ScheduleOut:
        return self._api.ask(ScheduleOut, "PUT", "/schedule", schedule)

    def clear_schedule(self) -> None:
        self._api.tell("DELETE", "/schedule")
