"""Blind second opinions, agreement and adjudication."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import cohen_kappa_score, f1_score

from tests.review.team import cases, review
from tests.support.api import drawing, label_for
from tilewise.labelling.batches import Change
from tilewise.review.agreement import Counts, kappa, match


def test_the_lease_gives_nothing_of_the_first_answer_away(new_team):
    t = new_team("objects", second_opinion_share=1)
    untouched = t.view(t.tiles[0])
    t.a.label(t.tiles[0], "outlined", edits=[drawing(10, 10, 30, 30)])
    t.a.label(t.tiles[1], "outlined")

    assert t.a.lease() == []
    full, empty = t.b.lease(2)
    assert {name: full[name] for name in untouched} == untouched
    assert {name for name in full if full[name] != empty[name]} <= {"id", "tile", "expires_at"}


def test_whoever_is_asked_finds_the_first_answer_nowhere_until_they_have_given_theirs(new_team):
    t = new_team("objects", second_opinion_share=1)
    asked, beside = t.tiles[:2]
    t.a.label(asked, "outlined", edits=[drawing(10, 10, 30, 30), drawing(50, 40, 80, 50)])

    def seen_by(person):
        whole = person.get(f"/scenes/{asked['scene_id']}/map")
        next_door = person.get(f"/tiles/{beside['id']}")
        opened = person.raw("GET", f"/tiles/{asked['id']}").status_code
        return opened, whole["tiles"]["answer"][0], len(whole["objects"]), len(next_door["objects"])

    t.b.lease()
    t.b.call("DELETE", "/leases")  # as on the way to the map
    assert seen_by(t.b) == (409, None, 0, 1)
    assert seen_by(t.a) == seen_by(t.r) == (200, "outlined", 2, 2)
    t.b.label(t.b.leased_tiles()[0], "outlined")
    assert seen_by(t.b) == seen_by(t.a)


def test_a_neighbour_in_the_same_queue_does_not_show_the_first_answer(new_team):
    t = new_team("objects", second_opinion_share=1)
    t.b.label(t.tiles[1], "outlined")
    review(t.r, t.view(t.tiles[1]), "sent_back", comment="Look again.")
    t.a.label(t.tiles[0], "outlined", edits=[drawing(10, 10, 30, 30)])

    shown = [(lease["purpose"], lease["objects"]) for lease in t.b.lease(2)]
    assert shown == [("sent_back", []), ("second_opinion", [])]


def test_an_opinion_spends_and_overwrites_nothing_even_when_late_or_sent_twice(new_team):
    t = new_team(second_opinion_share=1)
    t.a.label(t.tiles[0], "changed")
    sent = label_for(t.b.leased_tiles()[0], "unchanged")
    t.b.call("DELETE", "/leases")

    stored = t.b.post("/labels", sent)
    assert stored == t.b.post("/labels", sent)
    assert [stored["label"][name] for name in ("second_opinion", "applied", "conflict")] == [
        True,
        False,
        None,
    ]
    budget = t.admin.get("/status")["budget"]
    assert (budget["spent"], budget["second_opinions"], budget["conflicts"]) == (1, 1, 0)
    assert (t.view(t.tiles[0])["label"]["answer"], t.backlog()) == ("changed", {"disagreements": 1})


def test_opinions_take_a_quarter_of_a_queue_and_hold_up_no_round(here, new_team):
    t = new_team(total=20, batch=8, second_opinion_share=1)
    here.model_worker.drain("model")
    for tile in t.a.leased_tiles(4):
        t.a.label(tile, "unchanged")

    leases = t.b.lease(4)
    assert [lease["purpose"] for lease in leases] == ["label"] * 3 + ["second_opinion"]
    for lease in [*leases[:3], *t.a.lease()]:
        t.b.label(lease["tile"], "unchanged")
    assert t.admin.get("/status")["round"]["number"] == 2


def test_agreement_on_change_is_scikit_learns_overall_and_for_each_analyst(new_team):
    t = new_team(second_opinion_share=0.5)
    rng, words = np.random.default_rng(0), ["unchanged", "changed"]
    first = {tile["id"]: int(rng.random() < 0.4) for tile in t.tiles}
    for tile in t.tiles:
        t.a.label(tile, words[first[tile["id"]]])
    t.b.label(t.b.leased_tiles()[0], "skipped")
    pairs = {"b": [], "r": []}
    for second, count in [(t.b, 14), (t.r, 32)]:
        for tile in second.leased_tiles(count):
            pairs[second.name].append((first[tile["id"]], first[tile["id"]] ^ (rng.random() < 0.3)))
            second.label(tile, words[pairs[second.name][-1][1]])

    quality = t.admin.get("/quality")
    everyone = pairs["b"] + pairs["r"]
    assert 20 < len(everyone) < 44
    for found, own in zip(
        [quality["agreement"], *quality["analysts"]], [everyone, everyone, *pairs.values()], strict=True
    ):
        one, other = np.array(own).T
        expected = [len(own), (one == other).sum(), cohen_kappa_score(one, other), f1_score(one, other)]
        assert [found[name] for name in ("tiles", "agreed", "kappa", "f1")] == pytest.approx(expected)


@pytest.mark.parametrize(("verdict", "left_edges"), [("accepted", [2, 30, 60]), ("taken", [3, 45, 60])])
def test_a_reviewer_takes_either_drawing_and_the_agreement_stays(new_team, verdict, left_edges):
    t = new_team("objects", second_opinion_share=1)
    both, from_next_door = drawing(2, 2, 12, 12), drawing(60, 2, 90, 12)
    t.a.label(t.tiles[0], "outlined", edits=[both, drawing(30, 30, 40, 40), from_next_door])
    t.b.label(t.b.leased_tiles()[0], "outlined", edits=[drawing(3, 2, 13, 12), drawing(45, 45, 55, 55)])
    assert t.outlines(t.tiles[0]) == [2, 30, 60]

    review(t.r, cases(t.r)[0], verdict)
    assert (t.outlines(t.tiles[0]), t.backlog()) == (left_edges, {})
    assert both["object_id"] in {one["id"] for one in t.view(t.tiles[0])["objects"]}
    agreement = t.admin.get("/quality")["agreement"]
    assert [agreement[name] for name in ("in_first", "in_second", "in_both", "f1")] == [2, 2, 1, 0.5]


def test_the_first_analyst_is_measured_by_their_own_drawing_not_a_reviewers(new_team):
    t = new_team("objects", second_opinion_share=1)
    t.a.label(t.tiles[0], "outlined")
    t.r.label(t.view(t.tiles[0])["tile"], "outlined", edits=[drawing(2, 2, 12, 12)])
    t.b.label(t.b.leased_tiles()[0], "outlined", edits=[drawing(2, 2, 12, 12)])

    assert (t.admin.get("/quality")["agreement"]["f1"], t.backlog()) == (0, {})


def test_kappa_is_unknown_where_chance_explains_everything():
    assert kappa([]) is kappa([Counts(0, 0, 0)] * 3) is None


apart = st.dictionaries(
    st.integers(0, 5), st.tuples(st.integers(0, 6), st.sampled_from(["aircraft", "ship"]))
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(apart, apart)
def test_matching_pairs_as_many_objects_as_the_best_assignment(first, second):
    def shapes(placed):
        boxes = [
            (shapely.box(20 * at + by, 0, 20 * at + by + 10, 10), name) for at, (by, name) in placed.items()
        ]
        return [Change(None, 0, name, shapely.MultiPolygon([box]), False) for box, name in boxes]

    ours, theirs = shapes(first), shapes(second)
    alike = np.array(
        [
            a.class_name == b.class_name and (a.outline & b.outline).area >= (a.outline | b.outline).area / 2
            for a in ours
            for b in theirs
        ]
    ).reshape(len(ours), len(theirs))
    best = alike[linear_sum_assignment(alike, maximize=True)].sum()
    assert match(ours, theirs, bounds=(0, 0, 200, 10)).counts == (len(ours), len(theirs), best)
