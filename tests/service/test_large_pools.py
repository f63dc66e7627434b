"""A pool that is too large to scan before a round, on one worker and on two."""

from functools import partial

import httpx
import numpy as np
import pytest
from sqlalchemy import select

from tests.exports.in_process import InProcess
from tests.raster.samples import speckle
from tests.support.deployments import DoubledTeam
from tests.support.imagery import raster
from tests.support.waiting import eventually
from tilewise.imagery.tables import Tile
from tilewise.jobs import attempts
from tilewise.models.scans import ScanStore
from tilewise.rounds.tables import QueueEntry
from tilewise.service import Service
from tilewise.settings import Settings
from tilewise_worker.tasks.worker import Worker

WIDTH, TILES = 24_576, 768
"""More than a ranking scans of pairs that it has never seen."""


@pytest.fixture
def strip(tmp_path):
    pixels = speckle(3, 512, WIDTH, high=120)
    for start in np.random.default_rng(0).integers(0, WIDTH, 300):
        pixels[:, 20 + start % 400 :, start : start + 12] += np.uint8(100)
    dates = {"after.tif": pixels, "before.tif": pixels // 2 + 9}
    return [raster(tmp_path, name, pixels=own) for name, own in dates.items()]


def all_scanned(project):
    def is_done():
        project.settled()
        return (
            all(job["finished_at"] for job in project.jobs("scan")) and not project.get("/status")["working"]
        )

    eventually(is_done, explain=project.explain)


def two_rounds(deployment, strip):
    """The queue and the scores under the first model, and the number of scan jobs."""
    project = deployment.admin.new_project(tile_size=128, network="small-cnn", strategy="bald", total=0)
    project.add_scene(*strip)
    project.settled()
    project.set_budget(100, 8)
    all_scanned(project)
    first, *_, last = (job["result"]["summary"] for job in project.jobs("rank"))
    assert (first, last) == ("Chose 16 of 256 tiles. 512 more are being scanned.", "Chose 16 of 768 tiles.")
    tiles = project.every("/tiles")
    assert all(len(project.get(f"/tiles/{tile['id']}/similar", count=100)) == 100 for tile in tiles[::200])

    for tile in tiles[:8]:
        project.label(tile, "changed" if tile["x"] % 256 else "unchanged")
    all_scanned(project)
    service = Service(Settings(**deployment.settings))
    with service.database.reading() as db:
        queue = select(Tile.x, Tile.y).join(QueueEntry).where(Tile.project_id == project.id)
        ranking = db.execute(queue.order_by(QueueEntry.position)).all()
    service.database.close()
    assert {piece.weights.number for piece in ScanStore(service.files, project_id=project.id).pieces()} == {1}
    scores = project.get(f"/scenes/{tiles[0]['scene_id']}/map")["tiles"]["uncertainty"]
    return ranking, scores, [job["state"] for job in project.jobs("scan")]


def test_a_round_is_ready_before_the_scan_ends_and_two_workers_then_choose_as_one_does(
    team, postgres, strip, tmp_path
):
    ranking, scores, scans = two_rounds(team, strip)
    assert (len(ranking), len(scores), all(scores), scans) == (16, TILES, True, ["succeeded"])

    with DoubledTeam(tmp_path, postgres) as doubled:
        as_admin = {"Authorization": f"Bearer {doubled.admin.token}"}
        both = 'tilewise_workers{queue="model"} 2'
        eventually(lambda: both in httpx.get(f"{doubled.url}/metrics", headers=as_admin).text)
        shared_ranking, shared_scores, scans = two_rounds(doubled, strip)
    assert (shared_ranking, shared_scores, set(scans)) == (
        ranking,
        pytest.approx(scores, rel=0.011),
        {"succeeded"},
    )
    assert len(scans) >= 2


@pytest.fixture
def partly_scanned(strip, tmp_path):
    """A project after its first ranking, a function that does its scan job, and one that does any others."""
    here = InProcess(tmp_path / "service")
    worker = Worker(here.service, ["data", "model"])

    def claim():
        with here.service.database.writing() as db:
            return attempts.claim(db, queue="model")

    with here.client:
        project = here.admin.new_project(tile_size=128, network="small-cnn", total=0)
        project.add_scene(*strip)
        project.set_budget(100, 2)
        worker.perform(claim())
        project.http = here.client  # which leaves data jobs to the worker
        yield project, partial(worker.perform, claim()), partial(worker.drain, "model")


def test_a_scan_gives_way_to_work_of_either_queue_and_goes_on_with_the_new_model(partly_scanned):
    project, scan, finish = partly_scanned
    for tile, answer in zip(project.leased_tiles(2), ("changed", "unchanged"), strict=True):
        project.label(tile, answer)
    project.post("/exports", {"format": "csv"})
    scan()
    states = [project.jobs(kind)[-1]["state"] for kind in ("train", "export", "scan")]
    assert states == ["succeeded", "succeeded", "queued"]
    finish()
    assert project.jobs("rank")[-1]["result"]["summary"] == "Chose 10 of 766 tiles."


def test_a_scan_stops_with_the_loop_and_goes_on_with_it(partly_scanned):
    project, scan, finish = partly_scanned
    project.set_budget(1, 1)
    project.label(project.leased_tiles()[0], "changed")
    scan()
    finish()
    assert project.jobs("scan")[-1]["result"]["summary"] == "Stopped, since no round is open."
    project.set_budget(100, 2)
    finish()
    assert project.jobs("rank")[-1]["result"]["summary"] == "Chose 10 of 767 tiles."


def test_more_like_a_labelled_tile_that_no_scan_has_reached_has_it_scanned_next(partly_scanned):
    project, _, rank = partly_scanned
    tile = next(
        tile
        for tile in project.every("/tiles")[::8]
        if project.raw("GET", f"/tiles/{tile['id']}/similar").is_error
    )
    assert "Label it" in project.refusal(409, "GET", f"/tiles/{tile['id']}/similar")
    project.label(tile, "changed")
    assert "few seconds" in project.refusal(409, "GET", f"/tiles/{tile['id']}/similar")
    rank()
    assert len(project.get(f"/tiles/{tile['id']}/similar")) == 12
