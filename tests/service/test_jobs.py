"""Rules 1, 2 and 6, step by step: these tests play the workers and the scheduler on a real database."""

import errno
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from tilewise import schema
from tilewise.accounts.tables import User
from tilewise.database import now
from tilewise.imagery.tables import Scene, Tile
from tilewise.jobs import attempts, queueing
from tilewise.jobs.attempts import SupersededError
from tilewise.jobs.tables import Job
from tilewise.loop.advance import changing
from tilewise.loop.sweeper import Sweeper, take_back
from tilewise.projects import lifecycle, schedules
from tilewise.projects.schemas import ProjectIn, ScheduleIn
from tilewise.rounds.tables import Lease
from tilewise.service import Service
from tilewise.settings import Settings
from tilewise_worker.tasks import worker
from tilewise_worker.tasks.run import Run

SILENCE = 3
PROJECT = 1


@pytest.fixture
def service(database_url, tmp_path):
    service = Service(Settings(data=tmp_path, database_url=database_url, job_silence_seconds=SILENCE))
    schema.migrate(service.database)
    with service.transaction() as db:
        lifecycle.create(db, request=ProjectIn(name="Towns", kind="change"))
    yield service
    service.database.close()


def enqueue(db, kind="ingest"):
    return queueing.enqueue(db, project_id=PROJECT, kind=kind, subject="", arguments={})


def trigger(service, name):
    with changing(service, PROJECT) as (_, project):
        lifecycle.request_training(project, trigger=name)


def claim(service, queue="model"):
    with service.database.writing() as db:
        return attempts.claim(db, queue=queue)


def commit(service, attempt):
    with Run(service, attempt, threading.Event()).storing() as (_, _, job):
        attempts.succeed(job, summary="Done.")


def jobs(service):
    with service.database.reading() as db:
        return db.scalars(select(Job).order_by(Job.id)).all()


def tick(sweeper, times):
    for _ in range(times):
        sweeper.tick()


def test_a_job_exists_only_if_its_cause_commits(service):
    def fail_after_queueing():
        with service.transaction() as db:
            enqueue(db)
            raise KeyError

    with pytest.raises(KeyError):
        fail_after_queueing()
    assert jobs(service) == []


def test_racing_workers_claim_each_job_once(service):
    with service.transaction() as db:
        queued = [enqueue(db).id for _ in range(40)]

    def drain(_):
        return [attempt.job_id for attempt in iter(lambda: claim(service, "data"), None)]

    with ThreadPoolExecutor(6) as workers:
        assert sorted(job_id for claimed in workers.map(drain, range(6)) for job_id in claimed) == queued


def test_a_silent_job_goes_to_another_attempt_and_the_first_cannot_commit(service):
    trigger(service, "by hand")
    first = claim(service)
    tick(Sweeper(service), SILENCE + 1)
    second = claim(service)

    assert (second.job_id, second.number) == (first.job_id, 2)
    with pytest.raises(SupersededError):
        commit(service, first)
    commit(service, second)
    assert [job.state for job in jobs(service)] == ["succeeded"]


def test_a_job_that_beats_is_left_alone(service):
    trigger(service, "by hand")
    attempt, sweeper = claim(service), Sweeper(service)
    for _ in range(4):
        tick(sweeper, SILENCE - 1)
        with service.database.writing() as db:
            assert attempts.heartbeat(db, attempt=attempt, stage="training", progress=0.5)


def test_a_job_that_keeps_killing_its_worker_fails_with_a_cause_and_can_be_retried(service):
    trigger(service, "by hand")
    while claim(service):
        tick(Sweeper(service), SILENCE + 1)

    (job,) = jobs(service)
    assert (job.state, job.attempt) == ("failed", attempts.MAX_FAILURES)
    assert "stopped answering" in job.error
    with changing(service, PROJECT) as (db, _):
        queueing.retry(db, job=db.get_one(Job, job.id))
    assert claim(service).job_id == job.id


def test_shutdowns_use_up_no_attempts(service):
    trigger(service, "by hand")
    for _ in range(attempts.MAX_FAILURES + 2):
        take_back(service, claim(service), blame=False)

    assert [(job.state, job.failures) for job in jobs(service)] == [("queued", 0)]


def test_a_cancelled_job_cannot_commit(service):
    trigger(service, "by hand")
    attempt = claim(service)
    with changing(service, PROJECT) as (db, _):
        queueing.cancel(db, job=db.get_one(Job, attempt.job_id))

    with pytest.raises(SupersededError):
        commit(service, attempt)


def test_triggers_during_a_training_merge_into_one_follow_up(service):
    trigger(service, "round 1")
    running = claim(service)
    with ThreadPoolExecutor(3) as callers:
        list(callers.map(lambda name: trigger(service, name), ["round 2", "schedule", "by hand"]))
    assert claim(service) is None
    commit(service, running)

    assert [job.subject for job in jobs(service)] == ["round 1", "by hand, round 2, schedule"]


def test_a_training_goes_before_reports_that_were_asked_for_earlier(service):
    with service.transaction() as db:
        enqueue(db, "report")
    trigger(service, "round 1")

    assert [claim(service).kind for _ in range(2)] == ["train", "report"]


def test_a_schedule_fires_once_after_downtime_however_many_schedulers_run(service):
    with changing(service, PROJECT) as (_, project):
        schedules.set_schedule(project, schedule=ScheduleIn(cron="0 2 * * *"))
    with service.transaction() as db:
        db.get_one(type(project), PROJECT).next_run_at = now() - timedelta(days=9)
    with ThreadPoolExecutor(3) as schedulers:
        list(schedulers.map(lambda _: Sweeper(service).tick(), range(3)))
    commit(service, claim(service))
    Sweeper(service).tick()

    assert [job.subject for job in jobs(service)] == ["schedule"]


def test_a_lease_ends_when_its_time_is_up(service):
    with service.transaction() as db:
        names = dict.fromkeys(["name", "key", "content_hash"], "scene")
        scene = Scene(project_id=PROJECT, **names, dates=2, role="pool", job=enqueue(db))
        user = User(name="analyst", folded_name="analyst", password_hash="", is_admin=False)
        db.add_all([scene, user])
        db.flush()
        for x, seconds_left in enumerate([-1, 600]):
            tile = Tile(
                project_id=PROJECT, scene_id=scene.id, x=x, y=0, width=1, height=1, coverage=1, role="pool"
            )
            lease = Lease(
                project_id=PROJECT, tile=tile, user_id=user.id, reason="", spends=True, prefetched=False
            )
            lease.expires_at = now() + timedelta(seconds=seconds_left)
            db.add(lease)
    Sweeper(service).tick()

    with service.database.reading() as db:
        assert db.scalars(select(Tile.x).join(Lease)).all() == [1]
        assert db.scalar(select(func.count()).select_from(Tile)) == 2


def test_the_loop_outwaits_a_full_disk_and_an_ingest_gives_up_with_the_cause(service, monkeypatch):
    def fill_the_disk(run):
        raise OSError(errno.ENOSPC, "/a/private/path")

    monkeypatch.setattr(worker, "resolve_name", lambda name: fill_the_disk)
    monkeypatch.setattr(worker, "REST", timedelta())
    trigger(service, "by hand")
    with service.transaction() as db:
        enqueue(db)
    working = worker.Worker(service, ["data", "model"])
    working.drain("data")
    for _ in range(2 * attempts.MAX_FAILURES):
        working.perform(claim(service))

    full = "The server's disk is full. Free some space."
    assert [(job.state, job.error) for job in jobs(service)] == [("queued", full), ("failed", full)]
    monkeypatch.setattr(worker, "REST", timedelta(minutes=1))
    working.perform(claim(service))
    assert claim(service) is None
