"""The scan job: the rest of the pool, while analysts label. It gives way to every other job."""

import time

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Scene
from tilewise.jobs import presence
from tilewise.jobs.attempts import succeed
from tilewise.jobs.queueing import enqueue, requeue
from tilewise.jobs.tables import ACTIVE, Job
from tilewise.models.registry import live_model
from tilewise.models.scans import Weights
from tilewise_worker.learning.strategies import needs_scan
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scanning import Scanning

RANK_AGAIN_AT = 3
"""The open round is chosen again whenever this many times as much of the pool has been scanned."""
TURN_SECONDS = 60
"""Before another project's scan has the worker."""


def request(db: Session, *, project_id: int) -> None:
    """One job for each worker. Each would do it all alone, so none waits for a slow or a lost one."""
    parts = max(len(presence.serving(db, queue="model")), 1)
    active = select(Job).filter_by(project_id=project_id, kind="scan").where(Job.state.in_(ACTIVE))
    for part in sorted(set(range(parts)) - {job.arguments["part"] for job in db.scalars(active)}):
        subject = "the rest of the pool" + (f", part {part + 1} of {parts}" if parts > 1 else "")
        enqueue(
            db, project_id=project_id, kind="scan", subject=subject, arguments={"part": part, "parts": parts}
        )


def scan_rest(run: Run) -> None:
    scanning, began = Scanning(run, Scene.pool_tiles > 0), time.monotonic()
    total, own = int(scanning.inside.sum()), 0
    ranked_from = total - scanning.left
    for size in scanning.scan_rest(run.stage("scanning"), **run.attempt.arguments):
        own, scanned = own + size, total - scanning.left
        with run.storing() as (db, project, job):
            if scanned == total:
                break
            if scanning.weights != Weights.of(project, live_model(db, project_id=project.id)):
                requeue(db, job)
                return
            if needs_scan(project.strategy) and scanned >= RANK_AGAIN_AT * ranked_from:
                project.ranking_stale, ranked_from = True, scanned
            if time.monotonic() - began > TURN_SECONDS and _another_waits(db, project.id):
                project.ranking_stale = True
                requeue(db, job)
                return
    with run.storing() as (db, project, job):
        # That ranking also asks for another scan, if scenes or a model have come meanwhile.
        project.ranking_stale = True
        succeed(job, summary=f"Scanned {own:,} tiles.")


def _another_waits(db: Session, project_id: int) -> bool:
    waiting = exists().where(Job.state == "queued", Job.kind == "scan", Job.project_id != project_id)
    return bool(db.scalar(select(waiting)))
