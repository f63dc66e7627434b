"""The loop goes on by itself when a process is lost."""

import pytest

from tests.support.imagery import TILE, add_pair, true_answer
from tests.support.waiting import eventually


def test_a_worker_killed_in_mid_scan_is_replaced_and_the_round_arrives(deployment, admin, tmp_path):
    project = admin.new_project(tile_size=TILE)
    add_pair(project, tmp_path, size=768)
    eventually(lambda: any(job["state"] == "running" for job in project.jobs("rank")))
    deployment.kill_worker("model")

    assert project.settled()["state"] == "labelling"
    assert [(job["state"], job["attempt"]) for job in project.jobs("rank")] == [("succeeded", 2)]


@pytest.mark.parametrize("deployment", ["team"], indirect=True)
def test_labels_are_taken_while_redis_is_away_and_work_resumes_when_it_returns(deployment, ready_project):
    project = ready_project()
    deployment.redis.stop()
    try:
        for tile in project.leased_tiles(4):
            assert project.label(tile, true_answer(tile))["applied"]
        assert [job["state"] for job in project.jobs("train")] == ["queued"]
    finally:
        deployment.redis.start()

    assert project.settled()["round"]["ranked"]
    assert [job["state"] for job in project.jobs("train")] == ["succeeded"]
