"""Rule 3: a label is never lost."""

from uuid import uuid4

import pytest
from shapely import MultiPolygon, box
from shapely.geometry import shape

from tests.support.api import drawing, label_for


def outlines(project, tile):
    return [
        shape({"type": "MultiPolygon", "coordinates": one["outline"]})
        for one in project.get(f"/tiles/{tile['id']}")["objects"]
    ]


def fresh(project, tile):
    return project.get(f"/tiles/{tile['id']}")["tile"]


def test_sending_a_label_again_stores_it_once_and_spends_once(ready_project):
    project = ready_project()
    label = label_for(project.leased_tiles()[0], "changed")

    assert project.post("/labels", label)["label"] == project.post("/labels", label)["label"]
    assert len(project.every("/labels")) == project.get("/status")["budget"]["spent"] == 1
    assert "different label" in project.refusal(409, "POST", "/labels", label | {"answer": "unchanged"})


def test_a_correction_is_a_new_revision_and_spends_nothing(ready_project):
    project = ready_project()
    (tile,) = project.leased_tiles()
    project.label(tile, "changed")
    project.label(fresh(project, tile), "unchanged")

    history = [(label["revision"], label["answer"], label["spent"]) for label in project.every("/labels")]
    assert history == [(1, "changed", True), (2, "unchanged", False)]
    assert project.get(f"/tiles/{tile['id']}")["label"]["answer"] == "unchanged"
    assert project.get("/status")["budget"]["corrections"] == 1


def test_a_stale_label_is_kept_as_a_conflict_and_overwrites_nothing(ready_project, people):
    project = ready_project()
    first, second = (project.member(person) for person in people[:2])
    (tile,) = first.leased_tiles()
    first.label(tile, "changed")
    late = second.label(tile, "unchanged")

    assert (late["applied"], late["conflict"], late["revision"], late["spent"]) == (
        False,
        "stale",
        None,
        False,
    )
    assert project.get(f"/tiles/{tile['id']}")["label"]["answer"] == "changed"
    assert len(project.every("/labels")) == 2


def test_a_reviewer_outranks_an_analyst(ready_project, people):
    project = ready_project()
    analyst, reviewer = project.member(people[0]), project.member(people[1], "reviewer")
    (tile,) = analyst.leased_tiles()
    analyst.label(tile, "changed")

    assert reviewer.label(fresh(project, tile), "unchanged")["source"] == "reviewer"
    assert analyst.label(fresh(project, tile), "changed")["conflict"] == "outranked"


def test_a_label_after_its_lease_round_and_budget_have_ended_is_stored(ready_project, people):
    project = ready_project(total=2, batch=2)
    slow = project.member(people[0])
    (tile,) = slow.leased_tiles()
    slow.call("DELETE", "/leases")
    for other in [other for other in project.every("/tiles") if other["id"] != tile["id"]][:2]:
        project.label(other, "unchanged")

    assert slow.label(tile, "unchanged")["applied"]
    budget = project.get("/status")["budget"]
    assert (budget["spent"], budget["over"], budget["remaining"]) == (3, 1, 0)


def test_an_object_across_an_edge_is_drawn_once_shown_next_door_and_exported_once(objects_project):
    left, right, *_ = objects_project.every("/tiles")
    objects_project.label(left, "outlined", edits=[drawing(50, 10, 80, 30)])

    assert outlines(objects_project, right)[0].equals(box(50, 10, 80, 30))
    objects_project.label(right, "outlined")
    assert len(objects_project.get("/labels.geojson")["features"]) == 1


def test_duplicates_drawn_at_the_same_time_merge_but_other_classes_do_not(objects_project):
    left, right, *_ = objects_project.every("/tiles")
    objects_project.label(left, "outlined", edits=[drawing(50, 10, 76, 30)])
    edits = [drawing(54, 10, 80, 30), drawing(54, 10, 80, 30, class_name="ship")]
    second = objects_project.label(right, "outlined", edits=edits)

    assert [edit["outcome"] for edit in second["edits"]] == ["merged", "added"]
    assert sorted(outline.bounds for outline in outlines(objects_project, left)) == [
        (50, 10, 80, 30),
        (54, 10, 80, 30),
    ]


def test_objects_change_and_go_by_revision_and_a_stale_edit_alone_is_a_conflict(objects_project):
    left, right, below, _ = objects_project.every("/tiles")
    added = drawing(50, 10, 80, 30)
    same = {"object_id": added["object_id"], "based_on": 1}
    objects_project.label(left, "outlined", edits=[added])
    objects_project.label(right, "outlined", edits=[drawing(52, 12, 82, 32, **same)])
    late = objects_project.label(
        below, "outlined", edits=[added | same | {"outline": None}, drawing(5, 70, 15, 80)]
    )

    assert [edit["outcome"] for edit in late["edits"]] == ["conflict", "added"]
    removal = added | same | {"based_on": 2, "outline": None}
    objects_project.label(fresh(objects_project, left), "outlined", edits=[removal])
    assert [outline.bounds for outline in outlines(objects_project, left)] == [(5, 70, 15, 80)]


def test_holes_are_kept_and_outlines_are_clipped_to_the_scene(objects_project):
    tile = objects_project.every("/tiles")[0]
    ring = [[[-10, 0], [40, 0], [40, 40], [-10, 40]], [[10, 10], [20, 10], [20, 20], [10, 20]]]
    objects_project.label(tile, "outlined", edits=[drawing(0, 0, 1, 1, outline=[ring])])

    expected = MultiPolygon([box(0, 0, 40, 40) - box(10, 10, 20, 20)])
    assert outlines(objects_project, tile)[0].equals(expected)


def test_a_bad_label_is_refused_with_its_cause_and_stores_nothing(objects_project):
    tile = objects_project.every("/tiles")[0]
    good, bow_tie = drawing(1, 1, 9, 9), [[[[0, 0], [10, 10], [10, 0], [0, 10]]]]
    faults = {
        "Edit 2": {"edits": [good, drawing(0, 0, 1, 1, outline=bow_tie)]},
        "no area inside the scene": {"edits": [drawing(500, 500, 600, 600)]},
        "no class tank": {"edits": [drawing(1, 1, 9, 9, class_name="tank")]},
        "same object": {"edits": [good, good]},
        "no answer in a project for objects": {"answer": "changed"},
        "skip_reason": {"answer": "skipped"},
        "edit: Extra inputs": {"edit": [good]},
    }
    for cause, fault in faults.items():
        assert cause in objects_project.refusal(422, "POST", "/labels", label_for(tile, "outlined") | fault)

    assert objects_project.every("/labels") == outlines(objects_project, tile) == []


def test_a_tile_of_another_project_cannot_be_labelled(admin, objects_project):
    foreign = label_for(objects_project.every("/tiles")[0], "outlined", id=str(uuid4()))
    assert "no tile" in admin.new_project("objects").refusal(404, "POST", "/labels", foreign)


def test_a_label_says_nothing_of_classes_added_later(objects_project):
    first, second, *_ = objects_project.every("/tiles")
    objects_project.label(first, "outlined")
    objects_project.call("PATCH", "", {"classes": ["aircraft", "ship", "tank"]})
    objects_project.label(second, "outlined")

    assert [len(label["classes"]) for label in objects_project.every("/labels")] == [2, 3]
    assert "Labels rely on" in objects_project.refusal(409, "PATCH", "", {"classes": ["tank"]})


@pytest.mark.parametrize(("sent", "kept"), [(2.5, 2.5), (1e300, 3600)])
def test_time_on_a_tile_is_recorded_within_reason(objects_project, sent, kept):
    tile = objects_project.every("/tiles")[0]
    assert objects_project.label(tile, "outlined", seconds=sent)["seconds"] == kept
