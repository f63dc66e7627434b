"""Rules 4, 5 and 7, and their races. Postgres is where the races are real."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.support.api import label_for
from tests.support.imagery import true_answer


def at_once(work, callers):
    start = Barrier(len(callers))

    def run(caller):
        start.wait()
        return work(caller)

    with ThreadPoolExecutor(len(callers)) as threads:
        return list(threads.map(run, callers))


def ids(tiles):
    return [tile["id"] for tile in tiles]


@pytest.fixture
def staffed(ready_project, people):
    def make(**settings):
        project = ready_project(**settings)
        return project, [project.member(person) for person in people]

    return make


def test_racing_analysts_get_different_tiles_and_never_more_than_the_budget(staffed):
    project, analysts = staffed(total=5, batch=20)
    for _ in range(8):
        at_once(lambda analyst: analyst.lease(3), analysts)
        held = [tile_id for analyst in analysts for tile_id in ids(analyst.leased_tiles(3))]
        budget = project.get("/status")["budget"]

        assert (budget["leased"], budget["remaining"]) == (5, 0)
        assert len(set(held)) == 5
        active = at_once(lambda analyst: ids(analyst.leased_tiles(1)), analysts)
        assert sorted(map(len, active)) == [0, 1, 1, 1, 1, 1]
        at_once(lambda analyst: analyst.call("DELETE", "/leases"), analysts)


def test_racing_last_labels_close_one_round_and_start_one_training(staffed):
    project, analysts = staffed(batch=6)
    work = [(analyst, analyst.leased_tiles()[0]) for analyst in analysts]
    at_once(lambda pair: pair[0].label(pair[1], true_answer(pair[1])), work)
    project.settled()

    assert [(one["number"], one["labelled"]) for one in project.every("/rounds")] == [(1, 6), (2, 0)]
    assert [job["subject"] for job in project.jobs("train")] == ["round 1"]


def test_racing_copies_of_one_label_store_it_once(ready_project):
    project = ready_project()
    label = label_for(project.leased_tiles()[0], "changed")
    answers = at_once(lambda _: project.post("/labels", label)["label"], range(6))

    assert all(answer == answers[0] for answer in answers)
    assert len(project.every("/labels")) == project.get("/status")["budget"]["spent"] == 1


def test_racing_answers_for_one_tile_are_all_kept_and_one_applies(staffed):
    project, analysts = staffed()
    tile = project.every("/tiles")[0]
    stored = at_once(lambda analyst: analyst.label(tile, "changed"), analysts)

    assert sorted(label["applied"] for label in stored) == [False] * 5 + [True]
    assert (len(project.every("/labels")), project.get("/status")["budget"]["spent"]) == (6, 1)


def test_a_team_that_labels_flat_out_spends_exactly_the_budget(staffed):
    project, analysts = staffed(total=30, batch=8)

    def work(analyst):
        while True:
            queue = analyst.post("/leases", {"count": 1})
            for lease in queue["leases"]:
                analyst.label(lease["tile"], true_answer(lease["tile"]))
            if queue["waiting"] and queue["waiting"]["state"] == "budget_spent":
                return
            if queue["waiting"]:
                analyst.settled()

    at_once(work, analysts)
    project.settled()

    labels, rounds = project.every("/labels"), project.every("/rounds")
    assert len({label["tile_id"] for label in labels}) == len(labels) == 30
    assert [one["labelled"] for one in rounds] == [8, 8, 8, 6]
    trainings = {job["id"] for job in project.jobs("train") if job["state"] == "succeeded"}
    assert {one["training_job_id"] for one in rounds} == trainings


def test_an_idle_analyst_gets_a_prefetched_tile_but_not_one_on_screen(staffed):
    _, (eager, idle, third, *_) = staffed(batch=3)
    on_screen = eager.post("/leases", {"count": 3, "active": 2})["leases"]

    assert ids(idle.leased_tiles()) == [on_screen[2]["tile"]["id"]]
    assert third.post("/leases", {"count": 1})["waiting"]["state"] == "all_leased"
    assert eager.post(f"/leases/{on_screen[2]['id']}/renew") == {"held": False}


def test_input_renews_a_lease_and_asking_again_does_not(ready_project):
    project = ready_project()
    (lease,) = project.lease()
    assert project.lease() == [lease]

    assert project.post(f"/leases/{lease['id']}/renew") == {"held": True}
    assert project.lease()[0]["expires_at"] > lease["expires_at"]


def test_a_skip_spends_nothing_is_refilled_and_is_not_offered_again(ready_project):
    project = ready_project(total=2, batch=2)
    skipped, kept = project.leased_tiles(2)
    project.label(skipped, "skipped")

    now_held = ids(project.leased_tiles(8))
    assert (len(now_held), kept["id"] in now_held, skipped["id"] in now_held) == (2, True, False)
    budget = project.get("/status")["budget"]
    assert (budget["spent"], budget["skips"]) == (0, 1)


def test_lowering_the_budget_recalls_prefetched_tiles(ready_project):
    project = ready_project(batch=8)
    held = project.leased_tiles(8)

    assert project.set_budget(3, 8)["leased"] == 3
    assert ids(project.leased_tiles(8)) == ids(held[:3])


def test_the_last_label_of_a_round_comes_back_with_half_of_the_next(ready_project):
    project = ready_project(batch=8)
    *others, last = project.leased_tiles(8)
    for tile in others:
        project.label(tile, true_answer(tile))
    queue = project.post("/labels", label_for(last, true_answer(last)), lease=8)["queue"]

    assert (queue["round"]["number"], queue["round"]["ranked"], len(queue["leases"])) == (2, False, 4)


def test_a_removed_member_loses_their_leases_but_not_their_labels(staffed):
    project, (analyst, *_) = staffed()
    analyst.label(analyst.leased_tiles(3)[0], "changed")
    (label,) = project.every("/labels")
    project.call("DELETE", f"/members/{label['user_id']}")

    assert project.get("/status")["budget"]["leased"] == 0
    assert project.every("/labels") == [label]


def test_a_bad_budget_is_refused_and_changes_nothing(admin):
    project = admin.new_project(total=10)
    for field, value in [("total", -1), ("batch", 0), ("total", 1.5), ("target_f1", 2), ("total", 10**12)]:
        assert field in project.refusal(422, "PUT", "/budget", {"total": 5, "batch": 5, field: value})

    assert project.get("/status")["budget"]["total"] == 10
