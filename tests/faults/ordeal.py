"""A project at work through one fault after another, and the promises that must hold after them."""

import sys
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice

from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError

from tests.faults.crew import BATCH, RAISE, SCENE_SIZE, Crew
from tests.faults.injuries import Injuries
from tests.support.deployments import DoubledTeam, Embedded
from tests.support.imagery import TILE, add_pair
from tests.support.servers import postgres_server
from tests.support.waiting import eventually
from tilewise.database import now
from tilewise.jobs.tables import Job
from tilewise.rounds.tables import Round
from tilewise.service import Service
from tilewise.settings import Settings

SETUPS = ("team", "embedded")
RESUMED_WITHIN = 60
TILES_A_FAULT = 200


@dataclass
class Outcome:
    recoveries: dict = field(default_factory=lambda: defaultdict(list))
    counts: dict = field(default_factory=dict)
    violations: list = field(default_factory=list)

    def __str__(self):
        faults = (
            f"{len(times):4} × {name}: resumed within {max(times):.0f} s"
            for name, times in self.recoveries.items()
        )
        counts = ", ".join(f"{name}: {count:,}" for name, count in self.counts.items())
        return "\n".join([*faults, counts, f"violations: {len(self.violations)}", *self.violations[:50]])


def run(setup, folder, *, faults=None, seed=0, **settings):
    """By default, one fault of each kind."""
    outcome = Outcome()
    with ExitStack() as stack:
        postgres = stack.enter_context(postgres_server()) if setup == "team" else None
        deployment = DoubledTeam(folder, postgres, **settings) if postgres else Embedded(folder, **settings)
        stack.enter_context(deployment)
        service = Service(Settings(**deployment.settings))
        stack.callback(service.database.close)
        injuries = Injuries(deployment, service, postgres).in_turn()
        faults = faults or len(injuries)

        project = deployment.admin.new_project(tile_size=TILE, total=RAISE, batch=BATCH, seed=seed)
        for number in range(faults * TILES_A_FAULT // (SCENE_SIZE // TILE) ** 2 + 1):
            add_pair(project, folder, f"town-{number}", seed=number, size=SCENE_SIZE)
        project.settled()
        crew, trainings = Crew(project, seed=seed), set()
        with crew.working():
            for name, injure in islice(cycle(injuries.items()), faults):
                began = time.monotonic()
                injure()
                _await_resumption(service, crew, after=name)
                outcome.recoveries[name].append(seconds := time.monotonic() - began)
                print(f"{name}: resumed in {seconds:.0f} s", file=sys.stderr)
                if seconds > RESUMED_WITHIN:
                    outcome.violations.append(f"After '{name}', work resumed only in {seconds:.0f} s.")
                trainings |= _trainings_of_rounds(service)
        project.settled()
        trainings |= _trainings_of_rounds(service)
        outcome.violations += crew.violations
        _audit(project, crew, trainings, outcome)
    return outcome


def _await_resumption(service, crew, *, after):
    """Until a label has been stored, and a training and a ranking have both ended, since the fault."""
    since, by_the_clock = time.monotonic(), now()
    ended = select(func.count(Job.kind.distinct())).where(
        Job.kind.in_(["train", "rank"]), Job.state == "succeeded", Job.finished_at > by_the_clock
    )

    def has_resumed():
        with suppress(OperationalError), service.database.reading() as db:
            return crew.last_acknowledged_at > since and db.scalar(ended) == 2

    eventually(
        has_resumed,
        seconds=3 * RESUMED_WITHIN,
        explain=lambda: f"Work did not resume after '{after}'. {crew.violations}",
    )


def _trainings_of_rounds(service):
    with service.database.reading() as db:
        pairs = select(Round.id, Round.training_job_id).where(Round.training_job_id.is_not(None))
        return {tuple(pair) for pair in db.execute(pairs)}


def _audit(project, crew, trainings, outcome):
    labels, jobs, models = (project.every(path) for path in ("/labels", "/jobs", "/models"))
    closed = [one for one in project.every("/rounds") if one["closed_at"]]
    stored, budget = Counter(label["id"] for label in labels), project.get("/status")["budget"]
    succeeded = {job["id"] for job in jobs if job["state"] == "succeeded"}
    trained = Counter(round_id for round_id, job_id in trainings if job_id in succeeded)
    broken = {
        "Acknowledged labels not stored exactly once": [key for key in crew.acknowledged if stored[key] != 1],
        "Labels stored otherwise than acknowledged": [
            one for one in labels if crew.acknowledged.get(one["id"]) != one
        ],
        "Tiles that went to two analysts": [one["tile_id"] for one in labels if not one["applied"]],
        "Budget that does not add up": [] if budget["spent"] == len(labels) <= budget["total"] else [budget],
        "Closed rounds without exactly one training": [one for one in closed if trained[one["id"]] != 1],
        "Trainings with two models": [
            job for job, n in Counter(one["job_id"] for one in models).items() if n > 1
        ],
        "Jobs that are stuck or failed": [job for job in jobs if job["id"] not in succeeded],
    }
    outcome.violations += [
        f"{promise}: {len(cases)}, such as {cases[0]}" for promise, cases in broken.items() if cases
    ]
    outcome.counts = {
        "labels acknowledged": len(crew.acknowledged),
        "stored": len(labels),
        "sent again after a failure": crew.resent,
        "closed rounds": len(closed),
        "models": len(models),
        "jobs": len(jobs),
        "jobs that took more than one attempt": sum(job["attempt"] > 1 for job in jobs),
    }
