"""Choosing tiles. Each strategy is timed from the request that selects it until its queue is stored, on
Postgres, with a generated scan; a batch of 5,000 makes it rank 10,000, with the reserve. The memory is the
worker's.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.awaiting import next_job, now, seconds_until
from benchmarks.figures import Figure, duration, faster
from benchmarks.measuring import seconds_of, watched
from benchmarks.pools import new_pool
from tests.support.api import ProjectApi
from tests.support.deployments import Team
from tests.support.servers import postgres_server
from tilewise.imagery import tiles
from tilewise.models.scans import ScanStore, Weights
from tilewise.projects.tables import Project
from tilewise.service import Service
from tilewise.settings import Settings
from tilewise_worker.learning.scans import EMBEDDING_SIZE, SCORES, scan_from
from tilewise_worker.learning.strategies import STRATEGIES
from tilewise_worker.learning.strategies.geometry import greedy_k_center

SECONDS, BYTES = 30, 2e9


def measure(folder: Path) -> Iterator[Figure]:
    yield _k_center(folder, picks=100, candidates=2000, labelled=274, times=None)
    yield _k_center(folder, picks=1000, candidates=20_000, labelled=2740, times=10)
    with postgres_server() as postgres, Team(folder, postgres) as team:
        yield from _strategies(team, ["auto"], size=40_000, batch=500, labelled=274)
        yield from _strategies(team, list(STRATEGIES), size=400_000, batch=5000, labelled=2740)


def _k_center(folder: Path, *, picks: int, candidates: int, labelled: int, times: int | None) -> Figure:
    centres, points = np.split(
        np.random.default_rng(0).standard_normal((labelled + candidates, EMBEDDING_SIZE), np.float32),
        [labelled],
    )
    np.savez(folder / "points.npz", labelled=centres, candidates=points)
    peers.run_program("activeml_k_center", folder, picks)
    theirs = np.load(folder / "activeml.npz")
    assert greedy_k_center(points, centres, picks) == theirs["picks"].tolist(), "The picks differ."
    return faster(
        f"greedy k-center: {picks:,} of {candidates:,} × 128, with {labelled:,} labelled; the same picks",
        min(seconds_of(lambda: greedy_k_center(points, centres, picks)) for _ in range(3)),
        peer="scikit-activeml",
        peer_seconds=float(theirs["seconds"]),
        times=times,
    )


def _strategies(team: Team, names: list[str], *, size: int, batch: int, labelled: int) -> Iterator[Figure]:
    project = new_pool(team.admin, team.folder, tiles=size, scenes=size // 10_000)
    start = now()
    project.set_budget(100, 20)
    seconds, (scan,) = seconds_until(project, "rank", since=start), project.jobs("scan")
    assert project.lease()
    assert scan["state"] in ("queued", "running")
    yield Figure(
        f"a new pool of {size:,} pairs: first tiles ready",
        duration(seconds),
        target="before the scan ends",
        met=True,
    )
    project.post(f"/jobs/{scan['id']}/cancel")
    project.call("DELETE", "/leases")
    project.settled()

    _store_scan(team, project, labelled=labelled)
    project.call("PATCH", "", {"strategy": "bald" if names[0] != "bald" else "auto"})
    project.set_budget(10 * batch, batch)
    project.settled()
    for name in names:
        with watched(*team.workers("model")) as usage:
            start = now()
            project.call("PATCH", "", {"strategy": name})
            seconds = seconds_until(project, "rank", since=start)
        summary = next_job(project, "rank", since=start)["result"]["summary"]
        assert summary == f"Chose {2 * batch:,} of {size - labelled:,} tiles.", summary
        yield Figure(
            f"`{name}`: {batch:,} from {size:,}",
            duration(seconds),
            peak=usage.peak,
            target=f"≤ {SECONDS} s, ≤ 2 GB",
            met=seconds <= SECONDS and usage.peak <= BYTES,
        )


def _store_scan(team: Team, project: ProjectApi, *, labelled: int) -> None:
    """Random scores, and embeddings in 200 clusters."""
    service, rng = Service(Settings(**team.settings)), np.random.default_rng(0)
    store, clusters = (
        ScanStore(service.files, project_id=project.id),
        2 * rng.standard_normal((200, EMBEDDING_SIZE)),
    )
    for piece in store.pieces():
        store.delete(piece)
    with service.transaction() as db:
        weights = Weights.of(db.get_one(Project, project.id), None)
        each = tiles.load_each(db, scene_ids=[scene["id"] for scene in project.every("/scenes")])
        tiles.set_values(
            db, rng.choice(tiles.join(each).ids, labelled, replace=False).tolist(), state="labelled"
        )
    for own in each:
        embedding = rng.standard_normal((len(own.ids), EMBEDDING_SIZE)) + rng.choice(clusters, len(own.ids))
        scan = scan_from(rng.random((len(own.ids), SCORES), np.float32), embedding.astype(np.float16))
        store.write(weights, own.ids, vars(scan))
    service.database.close()
