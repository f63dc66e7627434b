"""What Prometheus scrapes. State comes from the database, so every API process says the same."""

import os
from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import Executable, func, select
from sqlalchemy.orm import Session

from tilewise.database import now
from tilewise.jobs import attempts, presence
from tilewise.jobs.tables import Job
from tilewise.jobs.terms import Queue
from tilewise.labelling.tables import Label
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise.rounds.tables import Lease

REQUESTS = Histogram(
    "tilewise_request_seconds", "Time to answer a request.", ["operation", "status"], registry=None
)


def scrape(db: Session) -> bytes:
    registry = CollectorRegistry()
    registry.register(_State(db))
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REQUESTS)
    return generate_latest(registry)


class _State(Collector):
    """Projects go by id, since their names may be confidential."""

    def __init__(self, db: Session) -> None:
        self._db = db

    def collect(self) -> Iterator[Metric]:
        count = func.count()
        queries: dict[tuple[str, ...], Executable] = {
            ("jobs", "Jobs.", "kind", "state"): select(Job.kind, Job.state, count).group_by(
                Job.kind, Job.state
            ),
            ("labels", "Labels, with revisions.", "project"): select(Label.project_id, count).group_by(
                Label.project_id
            ),
            ("leases", "Tiles with analysts.", "project"): select(Lease.project_id, count).group_by(
                Lease.project_id
            ),
            ("budget", "Tiles that may be handed out.", "project"): select(Project.id, Project.budget),
            ("budget_spent", "Budget that is spent.", "project"): select(Project.id, Project.spent),
            ("live_f1", "The live model's F1.", "project"): select(Model.project_id, Model.f1).where(
                Model.live, Model.f1.is_not(None)
            ),
        }
        for (name, meaning, *labels), query in queries.items():
            gauge = GaugeMetricFamily(f"tilewise_{name}", meaning, labels=labels)
            for *values, number in self._db.connection().execute(query):
                gauge.add_metric([str(value) for value in values], number)
            yield gauge

        workers = GaugeMetricFamily("tilewise_workers", "Workers seen lately.", labels=["queue"])
        waits = GaugeMetricFamily(
            "tilewise_oldest_job_seconds", "Age of the oldest waiting job.", labels=["queue"]
        )
        for queue in get_args(Queue):
            workers.add_metric([queue], len(presence.serving(self._db, queue=queue)))
            oldest = self._db.scalar(select(func.min(Job.created_at)).where(attempts.claimable(queue)))
            waits.add_metric([queue], (now() - oldest).total_seconds() if oldest else 0)
        yield from (workers, waits)
