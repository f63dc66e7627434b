"""The scan job: the rest of the pool, while analysts label. It gives way to every other job."""

import time
from bisect import bisect

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Scene
from tilewise.jobs import presence
from tilewise.jobs.attempts import succeed
from tilewise.jobs.queueing import enqueue, requeue
from tilewise.jobs.tables import ACTIVE, Job
from tilewise.models.registry import live_model
from tilewise.models.scans import Weights
from tilewise.projects.tables import Project
from tilewise.rounds.lifecycle import current_round
from tilewise_worker.learning.rescanning import SWEEPS
from tilewise_worker.learning.strategies import needs_scan
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scanning import Scanning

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
    with run.reading() as (db, project):
        is_wanted = current_round(db, project_id=project.id) is not None
    has_ended = _sweep(run) if is_wanted else True
    with run.storing() as (db, project, job):
        if has_ended:
            # That ranking also asks for another scan, if scenes or a model have come meanwhile.
            project.ranking_stale = True
            succeed(job, summary="The pool is scanned." if is_wanted else "Stopped, since no round is open.")
        else:
            requeue(db, job)


def _sweep(run: Run) -> bool:
    """False if it should begin again, or let another project's scan have a turn."""
    scanning, began = Scanning(run, Scene.pool_tiles > 0), time.monotonic()
    total = max(int(scanning.inside.sum()), 1)
    sweeps = bisect(SWEEPS, 1 - scanning.left / total)
    for _ in scanning.scan_rest(scanning.inside, run.stage("scanning"), **run.attempt.arguments):
        if not scanning.left:
            break
        sweeps_before, sweeps = sweeps, bisect(SWEEPS, 1 - scanning.left / total)
        with run.storing() as (db, project, _job):
            if _is_outdated(db, project, scanning):
                return False
            if sweeps > sweeps_before and needs_scan(project.strategy):
                project.ranking_stale = True
            if time.monotonic() - began > TURN_SECONDS and _another_waits(db, project.id):
                return False
    return True


def _is_outdated(db: Session, project: Project, scanning: Scanning) -> bool:
    """Whether the model, the scenes or the areas have changed."""
    pool = select(Scene.id, Scene.pool_tiles).filter_by(project_id=project.id).where(Scene.pool_tiles > 0)
    same_pool = set(map(tuple, db.execute(pool))) == {
        (scene.id, scene.pool_tiles) for scene in scanning.scenes
    }
    return not same_pool or scanning.weights != Weights.of(project, live_model(db, project_id=project.id))


def _another_waits(db: Session, project_id: int) -> bool:
    waiting = exists().where(Job.state == "queued", Job.kind == "scan", Job.project_id != project_id)
    return bool(db.scalar(select(waiting)))
