"""The one function that moves the loop."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from tilewise.jobs.queueing import active_job, enqueue
from tilewise.jobs.tables import Job
from tilewise.loop import policy, runs
from tilewise.loop.situation import observe
from tilewise.projects import schedules
from tilewise.projects.lifecycle import request_training
from tilewise.projects.tables import Project
from tilewise.rounds import lifecycle as rounds
from tilewise.rounds.queue import end_expired, recall_prefetched
from tilewise.rounds.tables import Lease, Round
from tilewise.service import Service

# NO KEY UPDATE, so that rows which merely refer to the project can still be inserted.
_LOCK = select(Project).filter_by(id=bindparam("project_id")).with_for_update(key_share=True)


class Standing(NamedTuple):
    round: Round | None
    situation: policy.Situation


@contextmanager
def locked(service: Service, project_id: int) -> Iterator[tuple[Session, Project]]:
    """A transaction that holds the project's lock. Take it before any other."""
    with service.transaction(locking=project_id) as db:
        yield db, db.scalars(_LOCK, {"project_id": project_id}).one()


@contextmanager
def changing(service: Service, project_id: int) -> Iterator[tuple[Session, Project]]:
    """A locked transaction that advances the project before it commits."""
    with locked(service, project_id) as (db, project):
        yield db, project
        advance(db, project)


def advance(db: Session, project: Project) -> Standing:
    """Make every transition that is due; again, it changes nothing. The caller holds the project's lock."""
    end_expired(db, project_id=project.id)
    if schedules.take_due_slot(project):
        runs.start(db, project=project, trigger="schedule")
    open_round = rounds.current_round(db, project_id=project.id)
    situation = observe(db, project=project, open_round=open_round)

    if open_round:
        open_round.size = policy.round_size(situation)
    if open_round and policy.round_is_complete(situation):
        rounds.close_round(project=project, round=open_round)
        open_round = None
        situation = observe(db, project=project, open_round=None)
    if policy.should_open_round(situation):
        open_round = rounds.open_round(db, project=project, size=policy.round_size(situation))
        situation = replace(situation, round_open=True)

    if policy.leasable(situation) < 0:
        # The budget or the round has shrunk. A tile that an analyst is looking at stays with them.
        recalled = recall_prefetched(
            db, project_id=project.id, count=-policy.leasable(situation), among=Lease.spends.is_(True)
        )
        situation = observe(db, project=project, open_round=open_round) if recalled else situation
    if policy.should_train_on_corrections(situation):
        request_training(project, trigger="corrections")
        situation = replace(situation, training_wanted=True)
    if situation.training_wanted and (training := _training_to_join(db, project, situation)):
        triggers = sorted({*training.arguments["triggers"], *project.training_triggers})
        training.arguments, training.subject = {"triggers": triggers}, ", ".join(triggers)
        project.training_triggers, project.corrected = [], False
        situation = replace(situation, training=True, training_wanted=False)
    if open_round and policy.should_rank(situation):
        subject = f"round {open_round.number}"
        enqueue(
            db, project_id=project.id, kind="rank", subject=subject, arguments={"round_id": open_round.id}
        )
        project.ranking_stale = False
        situation = replace(situation, ranking=True, ranking_stale=False, ranking_failed=False)
    return Standing(open_round, situation)


def _training_to_join(db: Session, project: Project, situation: policy.Situation) -> Job | None:
    """A training that has not read its labels yet. While one runs, triggers wait and make one follow-up."""
    if policy.should_train(situation):
        return enqueue(db, project_id=project.id, kind="train", subject="", arguments={"triggers": []})
    training = active_job(db, project_id=project.id, kind="train")
    return training if training and training.state == "queued" else None
