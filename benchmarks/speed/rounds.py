"""From a round's last label until the next round is chosen, with its proposals: training, evaluation on the
test scenes, scanning and ranking. Through the API, on Postgres and Redis, on the real imagery. The slowest
of three rounds.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.awaiting import POLL_SECONDS, moment, now
from benchmarks.figures import Figure, within
from benchmarks.measuring import watched
from tests.support.api import ProjectApi
from tests.support.deployments import Team
from tests.support.real_imagery import Aircraft, Buildings, label_round, with_starting_model
from tests.support.servers import postgres_server

LIMITS = {Aircraft: 25, Buildings: 3}


def measure(folder: Path) -> Iterator[Figure]:
    data = Path(os.environ["TILEWISE_TEST_DATA"])
    with postgres_server() as postgres, Team(folder, postgres) as team:
        for dataset, limit in LIMITS.items():
            truth, seconds = dataset(data), []
            project, names = with_starting_model(team.admin, truth)
            with watched(*team.workers("model")) as usage:
                for number in (2, 3, 4):
                    label_round(project, truth, names)
                    seconds.append(_seconds_until_ranked(project, number))
            status = project.settled()
            assert status["model"]["labels"] == truth.start + 3 * truth.batch
            what = f"{dataset.__name__.lower()}, {status['tiles']['pool']:,} tiles"
            yield within(f"{what}: last label to next round", max(seconds), limit=limit, peak=usage.peak)
            yield Figure(f"{what}: each round", ", ".join(f"{each:.1f} s" for each in seconds))
            yield Figure(f"{what}: F1 after them", f"{status['model']['f1']:.3f}")
            for job in project.jobs("scan"):
                project.finished(job["id"])
            project.settled()


def _seconds_until_ranked(project: ProjectApi, number: int) -> float:
    start = now()
    while True:
        time.sleep(POLL_SECONDS)
        for job in reversed(project.get("/jobs", kind="rank", limit=5)["items"]):
            if job["subject"] == f"round {number}" and job["finished_at"]:
                assert job["state"] == "succeeded", job["error"]
                return (moment(job, "finished_at") - start).total_seconds()
