"""Labels in."""

import json

import pytest
from PIL import Image
from shapely.geometry import shape

from tests.raster.samples import utm
from tests.support.api import drawing
from tests.support.imagery import TILE, add_pair, raster, true_answer


@pytest.fixture
def held_out(admin, tmp_path):
    """Labels on evaluation ground train nothing, which keeps these tests quick."""
    project = admin.new_project("objects", tile_size=64, total=0)
    project.add_scene(raster(tmp_path, "field.tif", **utm(metres=1)), role="evaluation")
    return project


def coco(folder, *boxes, images=("FIELD.jpg",)):
    path = folder / "truth.json"
    document = {
        "images": [{"id": number, "file_name": name} for number, name in enumerate(images, start=1)],
        "categories": [{"id": 1, "name": "airplane"}, {"id": 2, "name": "bridge"}],
        "annotations": [
            {
                "image_id": 1,
                "category_id": category,
                "segmentation": [[x, y, x + 20, y, x + 20, y + 10, x, y + 10]],
            }
            for category, x, y in boxes
        ],
    }
    path.write_text(json.dumps(document))
    return path


def imported(project, path, **settings):
    renamed = {"airplane": "aircraft"} if path.name == "truth.json" else {}
    return project.finished(project.import_labels(path, categories=renamed, **settings)["id"])


def states(project):
    return [tile["state"] for tile in project.every("/tiles")]


def objects_in(project):
    return project.get(f"/tiles/{project.every('/tiles')[0]['id']}")["objects"]


def as_boxes(path):
    document = json.loads(path.read_text())
    for annotation in document["annotations"]:
        annotation["bbox"] = [*annotation.pop("segmentation")[0][:2], 20, 10]
    path.write_text(json.dumps(document))
    return path


def test_an_import_labels_whole_scenes_spends_nothing_and_says_what_it_left(held_out, tmp_path):
    truth = coco(tmp_path, (1, 55, 5), (2, 5, 90), images=["FIELD.jpg", "missing.jpg"])
    result = imported(held_out, truth)["result"]

    assert (result["labels"], result["objects"]) == (4, 1)
    assert result["categories"][1] == {"name": "bridge", "count": 1, "class_name": None}
    assert [problem["names"] for problem in result["problems"]] == [["missing.jpg"]]
    budget = held_out.get("/status")["budget"]
    assert (budget["spent"], budget["evaluation"]) == (0, 4)


def test_importing_again_changes_nothing_and_a_corrected_file_replaces_the_old(held_out, tmp_path):
    imported(held_out, coco(tmp_path, (1, 5, 5)))

    assert imported(held_out, coco(tmp_path, (1, 5, 5)))["result"]["labels"] == 0
    imported(held_out, coco(tmp_path, (1, 5, 30)))
    (drawn,) = held_out.get(f"/tiles/{held_out.every('/tiles')[0]['id']}")["objects"]
    assert shape({"type": "MultiPolygon", "coordinates": drawn["outline"]}).bounds == (5, 30, 25, 40)


def test_an_import_leaves_what_analysts_labelled(held_out, tmp_path):
    held_out.settled()
    held_out.label(held_out.every("/tiles")[0], "outlined")
    result = imported(held_out, coco(tmp_path, (1, 5, 5)))["result"]

    assert (result["kept"], result["objects"]) == (1, 0)


def test_an_object_mostly_in_an_analysts_tile_is_not_imported_by_way_of_its_neighbour(held_out, tmp_path):
    held_out.settled()
    held_out.label(held_out.every("/tiles")[0], "outlined")

    assert imported(held_out, coco(tmp_path, (1, 46, 5)))["result"]["objects"] == 0


def test_an_object_that_merged_with_an_analysts_is_not_imported_again(held_out, tmp_path):
    held_out.settled()
    held_out.label(held_out.every("/tiles")[0], "outlined", edits=[drawing(60, 5, 80, 15)])
    labels = [imported(held_out, coco(tmp_path, (1, 61, 5)))["result"]["labels"] for _ in range(2)]

    assert labels == [3, 0]


def test_an_analysts_skip_does_not_undo_an_imported_answer(held_out, tmp_path):
    imported(held_out, coco(tmp_path))
    skip = held_out.member().label(held_out.every("/tiles")[0], "skipped")

    assert (skip["applied"], held_out.get("/status")["budget"]["evaluation"]) == (False, 4)


@pytest.mark.parametrize("form", ["coco", "mask"])
def test_labels_for_the_original_file_follow_it_to_the_working_resolution(admin, tmp_path, form):
    project = admin.new_project("objects", tile_size=64, total=0, resolution=2)
    project.add_scene(raster(tmp_path, "field.tif", **utm(metres=1)), role="evaluation")
    mask = Image.new("L", (128, 128))
    mask.paste(255, (100, 40, 120, 50))
    mask.save(tmp_path / "field.png")
    imported(project, coco(tmp_path, (1, 100, 40)) if form == "coco" else tmp_path / "field.png")

    (drawn,) = project.get(f"/tiles/{project.every('/tiles')[0]['id']}")["objects"]
    outline = shape({"type": "MultiPolygon", "coordinates": drawn["outline"]})
    assert outline.bounds == pytest.approx((50, 20, 60, 25), abs=0.1)


def test_a_change_mask_follows_its_pair_to_the_working_resolution(admin, tmp_path):
    project = admin.new_project(tile_size=TILE, total=0, resolution=2)
    add_pair(project, tmp_path, "town", profile=utm(metres=1), role="evaluation")
    project.finished(project.import_labels(tmp_path / "town.png")["id"])

    answers = {label["tile_id"]: label["answer"] for label in project.every("/labels")}
    assert answers == {tile["id"]: true_answer(tile, size=64) for tile in project.every("/tiles")}
    assert len(answers) == 16


def test_a_mask_of_another_size_is_refused(held_out, tmp_path):
    Image.new("L", (100, 128)).save(tmp_path / "field.png")

    assert (
        "100 × 128 pixels, but its scene is 128 × 128" in imported(held_out, tmp_path / "field.png")["error"]
    )


def test_a_broken_label_file_fails_its_job_by_name_and_stores_nothing(held_out, tmp_path):
    (tmp_path / "broken.json").write_text('{"images": [')
    job = imported(held_out, tmp_path / "broken.json")

    assert (job["state"], job["attempt"], "broken.json" in job["error"]) == ("failed", 1, True)
    assert held_out.every("/labels") == []


def test_a_dry_run_stores_nothing_and_its_uploads_import_as_it_said(held_out, tmp_path):
    request = {"uploads": [held_out.upload(coco(tmp_path, (1, 5, 5), (2, 70, 70)))]}
    assert "complete" in held_out.refusal(422, "POST", "/imports", request)

    def result(**more):
        return held_out.finished(held_out.post("/imports", request | more)["id"])["result"]

    assert [(one["name"], one["class_name"]) for one in result(dry_run=True)["categories"]] == [
        ("airplane", None),
        ("bridge", None),
    ]
    request |= {"complete": True, "categories": {"airplane": "aircraft"}}
    promised = result(dry_run=True)
    assert held_out.every("/labels") == []
    assert result()["matched"] == promised["matched"]
    assert (promised["labels"], promised["objects"], len(objects_in(held_out))) == (4, 1, 1)


def test_incomplete_labels_add_objects_certify_nothing_and_remove_only_what_they_redraw(held_out, tmp_path):
    imported(held_out, coco(tmp_path, (1, 5, 5), (1, 70, 70)), complete=False)
    result = imported(held_out, coco(tmp_path, (1, 6, 5)), complete=False)["result"]

    assert (result["objects"], result["removed"], result["unfinished"]) == (1, 1, 1)
    assert (states(held_out), len(objects_in(held_out))) == (["unlabelled"] * 4, 2)
    assert [len(item["objects"]) for item in held_out.every("/gallery")] == [1, 1]
    assert imported(held_out, coco(tmp_path, (1, 6, 5)), complete=False)["result"]["objects"] == 0
    assert held_out.label(held_out.every("/tiles")[0], "outlined")["applied"]


def test_boxes_evaluate_and_never_replace_an_outline_that_they_do_not_deny(held_out, tmp_path):
    imported(held_out, coco(tmp_path, (1, 5, 5)), complete=False)
    imported(held_out, as_boxes(coco(tmp_path, (1, 5, 5))), complete=False)
    assert [one["is_box"] for one in objects_in(held_out)] == [False]

    imported(held_out, as_boxes(coco(tmp_path, (1, 70, 70))))
    assert (states(held_out), [one["is_box"] for one in objects_in(held_out)]) == (["labelled"] * 4, [True])


def test_a_pool_tile_with_a_box_waits_first_in_the_queue_for_its_outline(admin, tmp_path):
    project = admin.new_project("objects", tile_size=64, total=0)
    project.add_scene(raster(tmp_path, "field.tif"))
    imported(project, as_boxes(coco(tmp_path, (1, 70, 70))))
    assert states(project) == ["labelled"] * 3 + ["unlabelled"]

    assert project.call("PUT", "/outlining", {"only_boxes": True}) == {"tiles": 1, "budget_left": 0}
    project.set_budget(4, 4)
    project.settled()
    (lease,) = project.lease(2)
    assert "imported boxes" in lease["reason"]
    label = project.label(lease["tile"], "outlined", edits=[drawing(72, 72, 80, 78)])
    (drawn,) = objects_in(project)
    assert (label["spent"], drawn["id"], drawn["is_box"]) == (True, lease["objects"][0]["id"], False)
    assert shape({"type": "MultiPolygon", "coordinates": drawn["outline"]}).area == 48


def test_incomplete_change_labels_answer_only_the_changed_tiles(admin, tmp_path):
    project = admin.new_project(tile_size=64, total=0)
    add_pair(project, tmp_path, "town", role="evaluation")
    imported(project, tmp_path / "town.png", complete=False)

    assert [label["answer"] for label in project.every("/labels")] == ["changed"] * 2
