"""Each of an admin's actions, done on the page and checked through the API."""

import json

from playwright.sync_api import expect

from tests.browser.console.driving import (
    card,
    change,
    choose_files,
    confirm,
    enter,
    figure,
    follow,
    forgive,
    open_dialog,
    press,
    row,
)
from tests.support.imagery import TILE, add_pair, raster, true_answer
from tests.support.waiting import eventually


def test_budget_and_schedule(visit, admin, console_errors):
    project = admin.new_project()
    page = visit(project)

    change(page, "Change budget", {"Tiles in all": 500, "Tiles a round": 25, "Target F1": "0.85"})
    expect(card(page, "Budget")).to_contain_text("500 tiles in rounds of 25, or until F1 reaches 0.85.")
    change(page, "Change budget", {"Target F1": ""})
    budget = project.get("/status")["budget"]
    assert (budget["total"], budget["batch"], budget["target_f1"]) == (500, 25, None)

    custom = {"Train by the clock": "By a cron expression", "Cron expression": "often"}
    dialog = open_dialog(page, "Change schedule", custom | {"Time zone": "Europe/Paris"})
    confirm(dialog)
    expect(dialog.get_by_role("alert")).to_contain_text("'often' is not a cron expression")
    enter(dialog, {"Train by the clock": "Every night at 02:00"})
    confirm(dialog)
    expect(dialog).to_be_hidden()
    assert project.get()["schedule"].items() >= {"cron": "0 2 * * *", "timezone": "Europe/Paris"}.items()
    change(page, "Change schedule", {"Train by the clock": "Never"})
    assert project.get()["schedule"] is None
    forgive(console_errors, 422)


def test_members_and_settings(visit, admin, colleague):
    project = admin.new_project("objects")
    page = visit(project, "/members")

    def roles():
        return [member["role"] for member in project.get("/members")]

    change(page, "Add member", {"User": colleague.name, "Role": "Reviewer"})
    assert roles() == ["reviewer"]
    enter(page, {f"Role of {colleague.name}": "Admin"})
    eventually(lambda: roles() == ["admin"])
    change(page, "Remove")
    assert roles() == []

    follow(page, "Settings")
    change(page, "Add classes", {"Names": "ship, tank"})
    for title, fields in {
        "Name and guide": {"Name": "Renamed", "Labelling guide": "One\nTwo"},
        "Advanced": {"Network": "goupilleau", "Strategy": "BALD, over the whole pool"},
    }.items():
        enter(card(page, title), fields)
        confirm(card(page, title))
        expect(card(page, title).get_by_role("status")).to_have_text("Saved")
    changed = {"name": "Renamed", "guide": "One\nTwo", "strategy": "bald", "network": "goupilleau"}
    assert project.get().items() >= (changed | {"classes": ["aircraft", "ship", "tank"]}).items()


def test_scenes_are_paged_found_moved_held_out_and_sampled(visit, admin, tmp_path):
    project = admin.new_project("objects", tile_size=64, total=0)
    for number in range(21):
        project.add_scene(raster(tmp_path, f"field-{number:02}.tif", seed=number, size=64))
    project.settled()
    page = visit(project, "/scenes")

    expect(row(page, "field-")).to_have_count(20)
    press(page, "Next")
    expect(row(page, "field-")).to_contain_text(["field-20.tif"])
    enter(page, {"Find by name": "-07"})
    expect(row(page, "field-")).to_have_count(1)
    enter(page, {"Role of field-07.tif": "Archived"})
    expect(figure(page, "Pool scenes")).to_have_text("20")
    assert [scene["name"] for scene in project.every("/scenes", role="archived")] == ["field-07.tif"]

    follow(page, "Overview")
    change(page, "Hold out ground", {"Percent of the pool": 25})
    change(page, "Queue a sample", {"Tiles": 2})
    assert project.settled()["tiles"] == {
        "pool": 15,
        "evaluation": 5,
        "excluded": 0,
        "outside": 0,
        "sampled": 2,
    }


def test_an_import_maps_categories_and_lists_its_problems_and_exports_again(visit, admin, tmp_path):
    project = admin.new_project("objects", tile_size=64, total=0)
    project.add_scene(raster(tmp_path, "field.tif"), role="evaluation")
    square = [[10, 10, 30, 10, 30, 30, 10, 30]]
    coco = {
        "images": [{"id": 1, "file_name": "field.tif"}, {"id": 2, "file_name": "lost.tif"}],
        "categories": [{"id": 1, "name": "airplane"}, {"id": 2, "name": "bridge"}],
        "annotations": [{"image_id": 1, "category_id": kind, "segmentation": square} for kind in (1, 2)],
    }
    (tmp_path / "labels.json").write_text(json.dumps(coco))
    page = visit(project, "/labels")
    follow(page, "Import")

    choose_files(page, tmp_path / "labels.json")
    warning = page.get_by_text("No category (airplane, bridge) is named as a class")
    expect(warning).to_be_visible()
    enter(page, {"airplane": "Import as aircraft"})
    expect(warning).to_be_hidden()
    expect(page.get_by_role("button", name="Import the labels")).to_be_disabled()
    page.get_by_label("Complete", exact=True).check()
    expect(figure(card(page, "Dry run"), "Tiles labelled")).to_have_text("4")
    assert project.every("/labels") == []
    press(page, "Import the labels")
    expect(card(page, "Result")).to_contain_text("lost.tif: No ingested scene has this name.")
    expect(card(page, "Result")).to_contain_text("bridge: 1 annotation")

    follow(page, "See the labels")
    expect(page.get_by_text("Nothing here")).to_have_count(3)
    enter(page, {"Class": "aircraft"})
    expect(page.get_by_text("Nothing here")).to_have_count(0)
    drawn = page.get_by_role("button", name="1 object").locator("path")
    assert drawn.evaluate("path => ['x', 'y', 'width', 'height'].map(side => path.getBBox()[side])") == [
        *(10, 10, 20, 20)
    ]
    press(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Objects as GeoJSON").click()
    assert len(json.loads(download.value.path().read_text())["features"]) == 1


def test_a_failed_job_names_its_cause_and_is_retried_and_cancelled(visit, admin, deployment, tmp_path):
    project = admin.new_project("objects", tile_size=64, total=0)
    cut = raster(tmp_path, "cut.tif", size=256)
    cut.write_bytes(cut.read_bytes()[:100_000])
    job = project.finished(project.add_scene(cut)["job_id"])
    page = visit(project)
    follow(card(page, "State"), "See why")
    expect(row(page, "cut.tif")).to_contain_text("truncated or damaged")
    follow(page, "Jobs")
    expect(row(page, "Ingest · cut.tif")).to_contain_text(job["error"])

    worker = deployment.worker("data")
    worker.suspend()  # so that the job stays in the queue
    try:
        press(page, "Retry")
        expect(row(page, "cut.tif")).to_contain_text("Queued")
        press(page, "Cancel")
        expect(row(page, "cut.tif")).to_contain_text("Cancelled")
    finally:
        worker.resume()
    assert project.get(f"/jobs/{job['id']}")["state"] == "cancelled"


def test_closing_a_round_suggesting_and_training_by_hand(visit, admin, tmp_path):
    project = admin.new_project(tile_size=TILE, batch=8)
    add_pair(project, tmp_path)
    project.settled()
    for tile in project.every("/tiles")[2:6]:
        project.label(tile, true_answer(tile))
    page = visit(project)

    expect(row(page, "Round 1")).to_contain_text("4 of 8")
    change(page, "Close round")
    expect(row(page, "Round 2")).to_contain_text("Open")
    assert project.settled()["model"]["labels"] == 4

    press(page, "Train now")
    eventually(lambda: project.jobs("train")[-1]["subject"] == "by hand")
    project.settled()

    follow(page, "Labels")
    dialog = open_dialog(page, "Suggest", {"Tiles": 3})
    confirm(dialog)
    expect(dialog).to_contain_text("Succeeded")
    press(dialog, "Done")
    expect(page.get_by_text("Machine · pool.tif")).to_have_count(3)
    assert project.settled()["budget"]["suggestions"] == 3
