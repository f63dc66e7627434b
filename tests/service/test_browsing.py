"""Maps, the gallery, predictions and reports."""

from tests.support.api import drawing
from tests.support.imagery import add_pair, true_answer
from tests.support.waiting import eventually


def prepared(project, path):
    assert not project.get(path)["ready"]
    asked = [project.post(path)["job"] for _ in range(2)]
    assert asked[1] is None or asked[1]["id"] == asked[0]["id"]
    return eventually(lambda: (made := project.get(path))["ready"] and made, explain=project.explain)


def test_maps_predictions_and_the_report_show_what_the_model_makes_of_a_scene(ready_project, tmp_path):
    project = ready_project(batch=8)
    scene = f"/scenes/{project.every('/scenes')[0]['id']}"
    assert project.get(f"{scene}/map")["tiles"]["uncertainty"] == [None] * 64
    assert "no model yet" in project.refusal(409, "POST", f"{scene}/predictions")
    add_pair(project, tmp_path, "held", seed=1, role="evaluation")
    project.finished(project.import_labels(tmp_path / "held.png")["id"])
    pool, held = (project.every("/tiles", role=role) for role in ("pool", "evaluation"))
    # Two evaluation labels are made wrong, so that a sound model seems to err on them.
    for tile, answer in [(held[24], "unchanged"), (held[31], "changed")]:
        project.label(tile, answer)
    for tile in pool[24:32]:
        project.label(tile, true_answer(tile), seconds=15)
    model = project.settled()["model"]

    tiles = project.get(f"{scene}/map")["tiles"]
    assert tiles["answer"][23:33] == [None] + ["changed"] * 4 + ["unchanged"] * 4 + [None]
    assert len(tiles["uncertainty"]) == 64
    assert model["analyst_minutes"] == 2

    changed = set(prepared(project, f"{scene}/predictions")["changed_tiles"])
    assert len(changed ^ {tile["id"] for tile in pool if true_answer(tile) == "changed"}) <= 8

    report = prepared(project, f"/models/{model['id']}/report")
    mistakes = {(mistake["kind"], mistake["tile_id"]) for mistake in report["mistakes"]}
    assert {("false_alarm", held[24]["id"]), ("miss", held[31]["id"])} <= mistakes
    assert sum(kind == "miss" for kind, _ in mistakes) == round(32 * (1 - model["recall"]))
    assert report["curve"][-1]["recall"] == 1

    project.label(held[24] | {"revision": 2}, "changed")
    assert not project.get(f"/models/{model['id']}/report")["ready"]


def test_the_gallery_holds_current_labels_and_filters_them(objects_project, people):
    first, second, third, _ = objects_project.every("/tiles")
    analyst = objects_project.member(people[0])
    analyst.label(first, "outlined")
    analyst.label(first | {"revision": 1}, "outlined", edits=[drawing(5, 5, 20, 20, class_name="ship")])
    objects_project.label(second, "outlined", edits=[drawing(70, 5, 90, 20)])
    objects_project.label(third, "skipped")

    def shown(**wanted):
        return [item["tile"]["id"] for item in objects_project.every("/gallery", **wanted)]

    assert shown() == [third["id"], second["id"], first["id"]]
    assert shown(answer="skipped") == [third["id"]]
    assert shown(class_name="ship") == shown(user_id=people[0].get("/session")["id"]) == [first["id"]]
    assert shown(role="evaluation") == []
    assert "class_name" in objects_project.refusal(422, "GET", "/gallery?class_name=%00")
