"""Rounds, training and promotion, with real workers."""

import pytest

from tests.support.imagery import TILE, add_pair, true_answer
from tests.support.waiting import eventually
from tilewise.models.scans import ScanStore
from tilewise.operations import pruning
from tilewise.service import Service
from tilewise.settings import Settings


def label_round(project):
    tiles = project.leased_tiles(32)
    for tile in tiles:
        project.label(tile, true_answer(tile))
    return tiles


def label_both_answers(project, *, row=0, swapped=False):
    for tile in project.every("/tiles", role="pool")[row * 8 : row * 8 + 8]:
        wrong = "unchanged" if true_answer(tile) == "changed" else "changed"
        project.label(tile, wrong if swapped else true_answer(tile))


@pytest.fixture
def evaluated(ready_project, tmp_path):
    project = ready_project(batch=8)
    add_pair(project, tmp_path, "held", seed=1, role="evaluation")
    project.import_labels(tmp_path / "held.png")
    project.settled()
    return project


def test_the_last_label_of_a_round_brings_a_model_and_the_next_round(evaluated):
    first = label_round(evaluated)
    status = evaluated.settled()

    closed, opened = evaluated.every("/rounds")
    training = evaluated.jobs("train")[-1]
    assert (len(first), closed["labelled"], closed["training_job_id"]) == (8, 8, training["id"])
    assert (training["subject"], training["state"]) == ("round 1", "succeeded")
    assert (status["model"]["labels"], status["model"]["evaluation_labels"]) == (8, 64)
    assert status["model"]["f1"] > 0.8
    assert (opened["number"], opened["ranked"], status["state"]) == (2, True, "labelling")
    second = evaluated.leased_tiles(32)
    assert len(second) == 8
    assert {tile["role"] for tile in first + second} == {"pool"}
    assert {tile["id"] for tile in first}.isdisjoint(tile["id"] for tile in second)


@pytest.mark.parametrize("strategy", ["dropout-variance", "k-center", "core-set", "bald", "random"])
def test_each_strategy_fills_a_round(ready_project, strategy):
    project = ready_project(batch=8, strategy=strategy)
    label_both_answers(project)
    project.settled()

    leases = project.lease(32)
    assert len({lease["tile"]["id"] for lease in leases}) == 8
    assert all(
        lease["tile"]["state"] == "unlabelled" and "no labels" not in lease["reason"] for lease in leases
    )


def test_without_evaluation_labels_the_loop_runs_and_f1_is_unknown(ready_project):
    project = ready_project(batch=8)
    label_both_answers(project)
    status = project.settled()

    assert (status["model"]["live"], status["model"]["f1"], status["round"]["number"]) == (True, None, 2)
    assert "F1 is unknown" in project.jobs("train")[-1]["result"]["summary"]


def test_a_round_with_no_positive_is_followed_by_another_cold_one(ready_project):
    project = ready_project()
    for tile in project.leased_tiles(4):
        project.label(tile, "unchanged")

    assert project.settled()["model"] is None
    assert "No model yet" in project.jobs("train")[-1]["result"]["summary"]
    assert len(project.lease(32)) == 4


def test_a_clearly_worse_model_does_not_go_live(evaluated):
    label_both_answers(evaluated)
    good = evaluated.settled()["model"]
    label_both_answers(evaluated, swapped=True)
    evaluated.post("/trainings")

    assert evaluated.settled()["model"]["id"] == good["id"]
    worse = evaluated.every("/models")[-1]
    assert (worse["promoted"], worse["parent_id"]) == (False, good["id"])
    assert worse["f1"] < good["f1"] / 2


def test_a_rollback_holds_until_it_is_released(ready_project):
    project = ready_project(batch=8)
    for row in (0, 1):
        label_both_answers(project, row=row)
        project.settled()
    project.call("PUT", "/rollback", {"model_id": project.every("/models")[0]["id"]})
    project.settled()
    label_both_answers(project, row=2)

    held = project.settled()
    assert (held["model"]["number"], held["model_held"]) == (1, True)
    project.call("DELETE", "/rollback")
    released = project.settled()
    assert (released["model"]["number"], released["model"]["parent_id"]) == (3, held["model"]["id"])


def test_the_loop_stops_at_the_target_and_resumes_when_it_is_removed(evaluated):
    evaluated.set_budget(100, 8, target_f1=0.5)
    label_both_answers(evaluated)
    evaluated.settled()

    assert evaluated.post("/leases", {})["waiting"]["state"] == "target_reached"
    evaluated.set_budget(100, 8)
    evaluated.settled()
    assert len(evaluated.lease(32)) == 8


def test_a_few_evaluation_labels_cannot_reach_the_target(ready_project, tmp_path):
    project = ready_project(batch=8)
    add_pair(project, tmp_path, "held", seed=1, role="evaluation")
    project.settled()
    project.label(project.every("/tiles", role="evaluation")[0], "changed")
    project.set_budget(100, 8, target_f1=0.5)
    label_both_answers(project)

    status = project.settled()
    assert (status["model"]["f1"], status["model"]["evaluation_positives"]) == (1, 1)
    assert status["state"] == "labelling"


def test_a_failed_training_shows_in_the_status_until_one_succeeds(deployment, ready_project):
    project = ready_project(batch=8)
    deployment.lose_network(project)
    label_both_answers(project)
    assert "no network called 'lost'" in project.settled()["training_error"]

    project.call("PATCH", "", {"network": "default"})
    assert project.settled()["training_error"] is None


def test_the_loop_stops_at_the_budget_and_resumes_when_it_is_raised(ready_project):
    project = ready_project(total=6)
    sizes = []
    for _ in range(3):
        sizes.append(len(label_round(project)))
        project.settled()

    assert sizes == [4, 2, 0]
    assert project.post("/leases", {})["waiting"]["state"] == "budget_spent"
    project.set_budget(7, 4)
    project.settled()
    assert len(project.lease(32)) == 1


def test_a_round_closes_when_the_pool_runs_out_and_new_scenes_resume_the_loop(ready_project, tmp_path):
    project = ready_project(size=2 * TILE, batch=10)
    assert len(label_round(project)) == 4
    assert project.settled()["state"] == "pool_exhausted"
    assert project.every("/rounds")[0]["closed_at"] is not None

    add_pair(project, tmp_path, "later", seed=1)
    project.settled()
    assert len(project.lease(32)) == 10


def test_an_admin_closes_a_round_once(ready_project):
    project = ready_project()
    project.label(project.leased_tiles()[0], "changed")
    first = project.get("/status")["round"]["id"]
    for _ in range(2):
        project.post(f"/rounds/{first}/close")

    assert project.settled()["round"]["number"] == 2
    assert len(project.jobs("train")) == 1


def test_skips_refill_from_the_reserve_and_from_a_new_ranking(ready_project):
    project, skipped = ready_project(batch=2), set()
    for _ in range(14):
        tile = eventually(project.leased_tiles)[0]
        project.label(tile, "skipped")
        skipped.add(tile["id"])

    status = project.settled()
    assert len(skipped) == status["budget"]["skips"] == 14
    assert (status["budget"]["spent"], status["round"]["number"], status["round"]["labelled"]) == (0, 1, 0)
    assert len(project.jobs("rank")) == 2


def test_a_schedule_retrains_and_says_so_when_nothing_has_changed(ready_project):
    project = ready_project(batch=20)
    label_both_answers(project)
    project.call("PUT", "/schedule", {"cron": "* * * * * *", "timezone": "Europe/Paris"})
    eventually(lambda: len([job for job in project.jobs("train") if job["result"]]) >= 2)
    project.call("DELETE", "/schedule")
    project.settled()

    first, second, *_ = project.jobs("train")
    assert (first["subject"], second["subject"]) == ("schedule", "schedule")
    assert second["result"]["summary"].startswith("Skipped")
    assert [model["job_id"] for model in project.every("/models")] == [first["id"]]


def test_more_like_this_finds_unlabelled_tiles_of_the_same_kind(ready_project):
    project = ready_project(batch=8)
    label_both_answers(project)
    project.settled()
    changed = project.every("/tiles")[0]

    alike = project.get(f"/tiles/{changed['id']}/similar", count=5)
    assert [(true_answer(tile), tile["state"]) for tile in alike] == [("changed", "unlabelled")] * 5


def test_suggested_labels_are_machine_made_train_and_spend_nothing(ready_project):
    project = ready_project(batch=8)
    project.post("/suggestions", {"count": 16})
    status = project.settled()

    labels, tiles = project.every("/labels"), {tile["id"]: tile for tile in project.every("/tiles")}
    assert [(label["source"], label["user_id"]) for label in labels] == [("machine", None)] * 16
    assert all(label["answer"] == true_answer(tiles[label["tile_id"]]) for label in labels)
    assert (status["budget"]["spent"], status["budget"]["suggestions"], status["model"]["labels"]) == (
        0,
        16,
        16,
    )
    assert project.label(tiles[labels[0]["tile_id"]], "unchanged")["applied"]
    assert project.label(tiles[labels[1]["tile_id"]], "unchanged", based_on=0)["applied"]


def test_a_lost_network_fails_the_job_with_its_cause_and_the_loop_resumes(deployment, ready_project):
    project = ready_project(total=0)
    deployment.lose_network(project)
    project.set_budget(100, 4)
    project.settled()
    assert project.post("/leases", {})["waiting"]["state"] == "ranking_failed"
    assert "no network called 'lost'" in project.jobs("rank")[-1]["error"]

    project.call("PATCH", "", {"network": "default"})
    project.settled()
    assert len(project.lease(32)) == 4


def test_old_checkpoints_are_pruned_and_their_rows_stay(deployment, ready_project):
    project = ready_project(batch=8)
    tiles = project.every("/tiles")
    for start in (0, 8, 16):
        for tile in tiles[start : start + 8]:
            project.label(tile, true_answer(tile))
        project.settled()
    first, second, _ = project.every("/models")
    project.call("PUT", "/rollback", {"model_id": first["id"]})
    project.settled()
    service = Service(Settings(**deployment.settings, kept_models=1))
    pruning.prune_project(service, project.id)
    service.database.close()

    assert [model["pruned"] for model in project.every("/models")] == [False, True, False]
    assert len(list(service.files.root.glob(f"projects/{project.id}/models/*/weights*"))) == 2
    assert {piece.weights.number for piece in ScanStore(service.files, project_id=project.id).pieces()} == {1}
    assert "pruned" in project.refusal(409, "PUT", "/rollback", {"model_id": second["id"]})
    assert "pruned" in project.refusal(409, "GET", f"/models/{second['id']}/file")
