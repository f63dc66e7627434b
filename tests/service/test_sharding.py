"""A scan gives the same ranking however many workers share it."""

import httpx
import numpy as np
import pytest
from safetensors.numpy import load_file
from sqlalchemy import select

from tests.raster.samples import speckle
from tests.support.deployments import DoubledTeam
from tests.support.imagery import raster
from tests.support.waiting import eventually
from tilewise.database import Database
from tilewise.imagery.tables import Tile
from tilewise.rounds.tables import QueueEntry

WIDTH = 17_000
"""Three parts of a scan."""


@pytest.fixture
def strip(tmp_path):
    pixels = speckle(3, 256, WIDTH, high=120)
    for start in np.random.default_rng(0).integers(0, WIDTH, 300):
        pixels[:, 20 + start % 200 :, start : start + 12] += np.uint8(100)
    return raster(tmp_path, "after.tif", pixels=pixels), raster(
        tmp_path, "before.tif", pixels=pixels // 2 + 9
    )


def second_round(deployment, strip):
    """The queue, the scores and the number of shards, after a model has been trained."""
    project = deployment.admin.new_project(tile_size=128, network="small-cnn", strategy="bald", total=0)
    project.add_scene(*strip)
    project.settled()
    for tile in project.every("/tiles")[:8]:
        project.label(tile, "changed" if tile["x"] % 256 else "unchanged")
    project.post("/trainings")
    project.settled()
    project.set_budget(100, 10)
    project.settled()

    database = Database(deployment.settings["database_url"])
    with database.reading() as db:
        queue = select(Tile.x, Tile.y).join(QueueEntry).where(Tile.project_id == project.id)
        ranking = db.execute(queue.order_by(QueueEntry.position)).all()
    database.close()
    (scan,) = deployment.settings["data"].glob(f"files/projects/{project.id}/scans/*/*")
    scores = load_file(scan)["bald"].tolist()
    return ranking, scores, [job["state"] for job in project.jobs("scan")]


def test_two_workers_share_a_scan_and_choose_as_one_does(team, postgres, strip, tmp_path):
    ranking, scores, shards = second_round(team, strip)
    assert (len(ranking), len(set(scores)) > 10, shards) == (20, True, [])

    with DoubledTeam(tmp_path, postgres) as doubled:
        as_admin = {"Authorization": f"Bearer {doubled.admin.token}"}
        both = 'tilewise_workers{queue="model"} 2'
        eventually(lambda: both in httpx.get(f"{doubled.url}/metrics", headers=as_admin).text)
        assert second_round(doubled, strip) == (ranking, scores, ["succeeded"] * 2)
