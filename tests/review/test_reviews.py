"""The review queue, sending back, conflicts and throughput."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest
from shapely import box

from tests.exchange.label_files import collection, saved
from tests.exports.models import disc_finder, discs, import_model
from tests.review.team import Team, cases, review, verdict_on
from tests.support.api import drawing
from tests.support.imagery import raster, true_answer
from tilewise.database import now
from tilewise.jobs import attempts
from tilewise.loop import advance, reviewing
from tilewise.review import referrals, share


def test_the_share_is_reviewed_and_no_more(new_team):
    t = new_team()
    for tile in t.tiles[:25]:
        t.a.label(tile, "changed")
    assert cases(t.r) == []
    t.admin.call("PATCH", "", {"review_share": 0.28})  # of 25, a little over 7 in floating point

    first, second = cases(t.r, 4), cases(t.s, 32)
    assert (len(first), len(second)) == (4, 3)
    for lease in first:
        review(t.r, lease, "accepted")
    # The first is on the other's screen; the rest were only prefetched.
    assert cases(t.r, 4)[0]["tile"] == second[-1]["tile"]
    assert t.backlog() == {"share": 3}
    assert len(t.admin.every("/labels")) == 25


def test_what_happens_between_a_survey_and_the_lock_is_taken_into_account(new_team, monkeypatch):
    t = new_team(review_share=0.5)
    for tile in t.tiles[:8]:
        t.a.label(tile, "changed")
    survey, taken = reviewing.Surveyor.survey, []

    def overtaken(*arguments, **options):
        found = survey(*arguments, **options)
        monkeypatch.undo()
        taken.extend(cases(t.s, 2))
        review(t.s, taken[0], "accepted")
        return found

    monkeypatch.setattr(reviewing.Surveyor, "survey", overtaken)
    tiles = [lease["tile"]["id"] for lease in cases(t.r, 8) + taken]
    assert len(tiles) == len(set(tiles)) == 4


@pytest.mark.parametrize("here", ["sqlite"], indirect=True, scope="session")
def test_a_verdict_does_no_more_work_under_the_lock_as_labels_grow(here, new_team, monkeypatch):
    t = new_team(review_share=0.5, second_opinion_share=0.1)
    locked, steps = advance.locked, []

    @contextmanager
    def counted(*arguments):
        with locked(*arguments) as (db, project):
            driver = db.connection().connection
            driver.set_progress_handler(lambda: steps.append(1), 10)
            yield db, project
            driver.set_progress_handler(None, 0)

    def work_for_a_verdict():
        lease = cases(t.r)[0]
        steps.clear()
        t.r.post("/reviews", verdict_on(lease, "accepted"), lease=1)
        return len(steps)

    monkeypatch.setattr(advance, "locked", counted)
    monkeypatch.setattr(share, "SHORTLIST", 4)
    work = []
    for tiles in (t.tiles[:8], t.tiles[8:]):
        for tile in tiles:
            t.a.label(tile, "changed")
        work.append(work_for_a_verdict())
    assert work[1] < 1.2 * work[0]


def test_work_in_one_queue_renews_no_lease_of_the_other(new_team):
    t = new_team(review_share=1, second_opinion_share=1)
    for tile in t.tiles[:3]:
        t.a.label(tile, "changed")
    (labelling,), (reviewed, _) = t.r.lease(), cases(t.r, 2)

    t.r.post(f"/leases/{reviewed['id']}/renew")
    review(t.r, reviewed, "accepted")
    assert t.r.lease()[0]["expires_at"] == labelling["expires_at"]
    (waiting,) = cases(t.r)
    t.r.label(labelling["tile"], "changed")
    assert cases(t.r)[0]["expires_at"] == waiting["expires_at"]


def test_nobody_reviews_their_own_label(new_team):
    t = new_team(review_share=1)
    t.r.label(t.tiles[0], "changed")

    assert "your own work" in t.r.post("/reviews/leases", {})["waiting"]["message"]
    assert "their own" in t.r.refusal(403, "POST", "/reviews", verdict_on(t.view(t.tiles[0]), "accepted"))
    assert len(cases(t.s)) == 1


def test_a_correction_is_a_new_revision_stored_once_that_spends_nothing(new_team):
    t = new_team(review_share=1)
    t.a.label(t.tiles[0], "changed")
    sent = verdict_on(cases(t.r)[0], "corrected", correction={"answer": "unchanged"})

    assert t.r.post("/reviews", sent) == t.r.post("/reviews", sent)
    stored = [(one["revision"], one["answer"], one["source"]) for one in t.admin.every("/labels")]
    assert stored == [(1, "changed", "analyst"), (2, "unchanged", "reviewer")]
    budget = t.admin.get("/status")["budget"]
    assert (budget["spent"], budget["reviews"], t.backlog()) == (1, 1, {})
    assert len(t.admin.every("/audit", action="submit_review")) == 1
    assert "new id" in t.s.refusal(409, "POST", "/reviews", sent)


def test_a_verdict_on_a_label_that_has_since_changed_is_kept_and_changes_nothing(new_team):
    t = new_team(review_share=1)
    t.a.label(t.tiles[0], "changed")
    (lease,) = cases(t.r)
    t.a.label(lease["tile"], "unchanged")

    assert not review(t.r, lease, "sent_back", comment="Look again.")["review"]["applied"]
    assert (t.a.lease(), t.backlog()) == ([], {"share": 1})


def import_an_aircraft(team, folder, **settings):
    (scene,) = team.admin.every("/scenes")
    path = saved(
        folder, f"{Path(scene['name']).stem}.geojson", collection((box(5, 5, 14, 14), {"class": "aircraft"}))
    )
    team.admin.import_labels(path, crs="pixels", **settings)


def test_whoever_imported_a_tiles_objects_can_review_what_an_analyst_made_of_them(new_team, tmp_path):
    t = new_team("objects", review_share=1)
    import_an_aircraft(t, tmp_path, complete=False)
    t.a.label(t.tiles[0], "outlined")

    assert [lease["tile"]["id"] for lease in cases(t.admin)] == [t.tiles[0]["id"]]


def test_a_tile_whose_import_is_taken_back_waits_for_a_label_before_any_review(new_team, tmp_path):
    t = new_team("objects")
    import_an_aircraft(t, tmp_path)
    assert t.a.label(t.tiles[0], "outlined", edits=[drawing(30, 30, 40, 40)])["conflict"] == "stale"
    review(t.r, t.view(t.tiles[1]), "sent_back", comment="Look again.")
    import_an_aircraft(t, tmp_path, complete=False)

    assert (cases(t.r), t.b.lease(), t.backlog()) == ([], [], {})
    for tile in t.tiles[:2]:
        t.b.label(t.view(tile)["tile"], "outlined")
    assert (t.b.lease(), t.backlog()) == ([], {"conflicts": 1})


def test_a_skip_cannot_be_sent_back_since_its_answer_would_spend_past_the_budget(new_team):
    t = new_team()
    t.a.label(t.tiles[0], "skipped")

    sent = verdict_on(t.view(t.tiles[0]), "sent_back", comment="It is clear enough.")
    assert "no answer to send back" in t.r.refusal(409, "POST", "/reviews", sent)


def test_what_is_sent_back_reaches_its_analyst_and_returns_to_review(new_team):
    t = new_team(review_share=0.01)
    t.a.label(t.tiles[0], "changed")
    (lease,) = cases(t.r)
    assert "needs a comment" in t.r.refusal(
        422, "POST", "/reviews", verdict_on(lease, "sent_back", comment=" ")
    )
    review(t.r, lease, "sent_back", comment="Only a shadow.")

    assert (t.b.lease(), cases(t.s)) == ([], [])
    (returned,) = t.a.lease()
    assert (returned["sent_back"]["comment"], returned["label"]["answer"]) == ("Only a shadow.", "changed")
    assert not t.a.label(returned["tile"], "unchanged")["spent"]
    t.a.label(t.view(t.tiles[0])["tile"], "changed")
    (again,) = cases(t.r)
    assert (again["case"]["cause"], again["sent_back"]["comment"]) == ("revised", "Only a shadow.")
    review(t.r, again, "accepted")
    assert (t.a.lease(), t.backlog()) == ([], {})


@pytest.mark.parametrize("leaving", ["removed", "disabled", "away"])
def test_what_is_sent_back_goes_to_another_if_its_analyst_leaves(here, new_team, monkeypatch, leaving):
    t = new_team(review_share=1)
    leaver = t.admin.member()
    user_id = leaver.label(t.tiles[0], "changed")["user_id"]
    review(t.r, cases(t.r)[0], "sent_back", comment="Only a shadow.")
    if leaving == "removed":
        t.admin.call("DELETE", f"/members/{user_id}")
    elif leaving == "disabled":
        here.admin.call("PATCH", f"/users/{user_id}", {"disabled": True})
    else:
        monkeypatch.setattr(referrals, "now", lambda: now() + timedelta(days=4))

    assert t.b.label(t.b.leased_tiles()[0], "unchanged")["applied"]
    assert t.backlog() == {"revised": 1}


def test_a_stale_label_goes_to_review_unless_it_says_the_same(new_team):
    t = new_team()
    for tile, late in zip(t.tiles, ["changed", "unchanged"], strict=False):
        t.a.label(tile, "changed")
        assert t.b.label(tile, late)["conflict"] == "stale"

    (lease,) = cases(t.r, 4)
    assert (lease["case"]["user_name"], lease["case"]["rival"]["user_name"]) == ("a", "b")
    review(t.r, lease, "taken")
    assert (t.view(t.tiles[1])["label"]["answer"], t.backlog()) == ("unchanged", {})


def test_taking_a_stale_drawing_undoes_what_its_analyst_never_saw(new_team):
    t = new_team("objects")
    tile, old = t.tiles[0], drawing(1, 1, 9, 9)
    t.a.label(tile, "outlined", edits=[old])
    seen = t.view(tile)["tile"]
    t.a.label(seen, "outlined", edits=[old | {"based_on": 1, "outline": None}, drawing(20, 20, 30, 30)])
    t.b.label(seen, "outlined", edits=[drawing(40, 40, 50, 50)])

    (lease,) = cases(t.r)
    assert (t.outlines(tile), len(lease["case"]["rival"]["objects"])) == ([20], 2)
    review(t.r, lease, "taken")
    assert t.outlines(tile) == [1, 40]


def test_a_conflicting_edit_of_an_object_across_an_edge_can_be_taken(new_team):
    t = new_team("objects")
    jet = drawing(50, 10, 80, 20)
    t.a.label(t.tiles[0], "outlined", edits=[jet])
    same = {"object_id": jet["object_id"], "based_on": 1}
    t.a.label(t.view(t.tiles[0])["tile"], "outlined", edits=[drawing(52, 10, 80, 20, **same)])
    t.b.label(t.tiles[1], "outlined", edits=[drawing(55, 10, 80, 20, **same), drawing(90, 40, 99, 50)])

    assert t.outlines(t.tiles[1]) == [52, 90]
    review(t.r, cases(t.r)[0], "taken")
    assert (t.outlines(t.tiles[1]), t.backlog()) == ([55, 90], {})


def test_throughput_counts_each_persons_work_in_a_period(new_team):
    t = new_team()
    t.a.label(t.tiles[9], "changed", seconds=999)
    since = now().isoformat()
    for tile, seconds in zip(t.tiles, [10, 20, 60, None], strict=False):
        t.a.label(tile, "changed", seconds=seconds)
    t.a.label(t.tiles[4], "skipped", seconds=30)
    review(t.r, t.view(t.tiles[0]), "accepted")
    review(t.r, t.view(t.tiles[1]), "sent_back", comment="Why?")
    t.r.label(t.view(t.tiles[2])["tile"], "unchanged")

    a, r = t.admin.get("/throughput", since=since)
    assert (a["labels"], a["skips"], a["median_seconds"]) == (4, 1, 20)
    assert a["per_hour"] == pytest.approx(90)  # three timed labels in two minutes
    assert (a["accepted"], a["corrected"], a["sent_back"], r["reviews"], r["labels"]) == (1, 1, 1, 3, 0)
    assert [one["labels"] for one in t.admin.get("/throughput", until=since)] == [1]


def test_the_queue_is_led_by_what_an_unbiased_model_disputes_and_corrections_retrain(here, new_team):
    t = new_team(total=24, batch=16)
    for tile in t.tiles[:16]:
        t.a.label(tile, true_answer(tile))
    here.model_worker.drain("model")
    wrong = [t.tiles[17], t.tiles[22]]
    for tile in t.tiles[16:24]:
        t.a.label(tile, "changed" if (true_answer(tile) == "changed") != (tile in wrong) else "unchanged")
    t.admin.call("PATCH", "", {"review_share": 0.08})
    here.model_worker.drain("model")  # model 2 learns the wrong labels before they are compared

    leases = cases(t.r, 4)
    assert {lease["tile"]["id"] for lease in leases} == {tile["id"] for tile in wrong}
    assert leases[0]["reason"].startswith("Model 1, which had not learnt from this tile, takes it to be")
    trainings = []
    for lease in leases:
        review(t.r, lease, "corrected", correction={"answer": true_answer(lease["tile"])})
        trainings.append([job["subject"] for job in t.admin.jobs("train")][2:])
    assert trainings == [[], ["corrections"]]
    here.model_worker.drain("model")
    assert t.admin.get("/status")["model"]["number"] == 3


def test_a_comparison_under_way_lets_the_next_round_go_first(here, new_team):
    t = new_team(total=20, batch=8)
    for tile in t.tiles[:8]:
        t.a.label(tile, true_answer(tile))
    here.model_worker.drain("model")
    t.admin.call("PATCH", "", {"review_share": 1})
    with here.service.database.writing() as db:
        comparison = attempts.claim(db, queue="model")
    for tile in t.tiles[8:16]:
        t.a.label(tile, true_answer(tile))
    here.model_worker.perform(comparison)

    (compared,), ranked = t.admin.jobs("compare"), t.admin.jobs("rank")[-1]
    assert (compared["id"], ranked["subject"]) == (comparison.job_id, "round 3")
    assert ranked["finished_at"] < compared["finished_at"]


def test_a_missed_object_leads_the_queue_and_evaluation_labels_are_never_compared(
    here, four_people, tmp_path
):
    project = here.admin.new_project("objects", tile_size=64, total=0)
    project.add_scene(raster(tmp_path, pixels=discs((30, 30), (96, 96))))
    project.add_scene(raster(tmp_path, pixels=discs((30, 30), seed=1)), role="evaluation")
    import_model(here, project, disc_finder(tmp_path))
    analyst, reviewer = project.member(four_people[0]), project.member(four_people[2], "reviewer")
    tiles = project.every("/tiles")
    for tile in tiles[1:5]:
        analyst.label(tile, "outlined")
    project.call("PATCH", "", {"review_share": 1})
    here.model_worker.drain("model")

    missed, held_out, *empty = cases(reviewer, 4)
    assert (missed["tile"]["id"], held_out["tile"]["id"]) == (tiles[3]["id"], tiles[4]["id"])
    assert missed["reason"].endswith("sees 1 that the label lacks.")
    assert "at random" in held_out["reason"]
    assert ["agrees" in lease["reason"] for lease in empty] == [True, True]


def test_racing_reviewers_and_second_analysts_never_share_a_tile(admin, deployment, tmp_path):
    t = Team(admin, deployment.people[:4], tmp_path, "change", review_share=1, second_opinion_share=1)
    t.admin.settled()
    for tile in t.admin.every("/tiles")[:12]:
        t.a.label(tile, "changed", seconds=2)
    with ThreadPoolExecutor(3) as threads:
        asked = [threads.submit(cases, t.r, 4), threads.submit(cases, t.s, 4), threads.submit(t.b.lease, 4)]
    first, second, blind = (one.result() for one in asked)
    assert len({lease["tile"]["id"] for lease in first + second + blind}) == 12

    review(t.r, first[0], "sent_back", comment="Look again.")
    t.b.label(blind[0]["tile"], "unchanged")
    assert t.a.lease()[0]["purpose"] == "sent_back"
    assert cases(t.r, 4)[-1]["case"]["cause"] == "disagreement"
    assert t.admin.get("/quality")["agreement"]["tiles"] == 1
    assert sum(one["labels"] for one in t.admin.get("/throughput")) == 12
