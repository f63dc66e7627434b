"""From nothing to a first round, in one flow."""

import pytest
from playwright.sync_api import expect

from tests.browser.console.driving import (
    card,
    change,
    choose_files,
    confirm,
    drop,
    enter,
    figure,
    follow,
    forgive,
    open_dialog,
    press,
    row,
)
from tests.raster.samples import speckle, utm
from tests.support.deployments import Embedded
from tests.support.imagery import raster


@pytest.fixture
def bad_file(tmp_path):
    (tmp_path / "notes.tif").write_text("not a raster")
    return tmp_path / "notes.tif"


def go_on_to_imagery(page, admin):
    press(page, "Continue to imagery")
    expect(card(page, "Imagery")).to_be_visible()
    return admin.project(int(page.url.split("/")[-3]))


def choose_tile_size(page, size):
    page.get_by_role("radiogroup", name="Tile size").get_by_text(str(size), exact=True).click()


def test_an_objects_project_is_made_of_the_good_files(
    open_page, admin, tmp_path, bad_file, serious_violations
):
    scenes = [
        raster(tmp_path, f"field-{n}.tif", seed=n, size=size, **utm(x=5000 * n, metres=metres))
        for n, (size, metres) in enumerate([(256, 0.5), (256, 0.5), (512, 0.25)])
    ]
    page = open_page("/", admin)
    follow(page, "New project")
    enter(page, {"Name": "Harbours", "Classes": "ship, crane", "Labelling guide": "Hulls only."})
    page.get_by_text("Advanced").click()
    enter(page, {"Strategy": "Random, over the whole pool"})
    project = go_on_to_imagery(page, admin)

    choose_files(page, *scenes, bad_file)
    expect(card(page, "1 file left out")).to_contain_text("notes.tif is not")
    choose_tile_size(page, 128)
    expect(figure(page, "Tiles")).to_have_text("24")
    press(page, "Use 0.5 m")
    expect(figure(page, "Tiles")).to_have_text("12")
    expect(figure(page, "Tile on the ground")).to_have_text("64 m")
    change(page, "Edit field-0.tif", {"Name": "north", "Site": "Oslo"})
    page.get_by_label("Hold out north").check()
    enter(page, {"Sample": 3, "Tiles in all": 6, "Tiles a round": 2, "Target F1": "0.9"})
    assert serious_violations(page) == []
    press(page, "Start the project")

    expect(card(page, "Rounds")).to_be_visible()
    assert "F1 will be unknown" not in card(page, "State").inner_text()
    expect(card(page, "State")).to_contain_text("3 evaluation tiles to label first")
    expect(card(page, "Rounds")).to_contain_text("0 of 2")
    status, made = project.settled(), project.get()
    assert [made[field] for field in ("name", "classes", "guide", "strategy", "tile_size", "resolution")] == [
        *("Harbours", ["ship", "crane"], "Hulls only.", "random", 128, 0.5)
    ]
    assert status["tiles"] == {"pool": 8, "evaluation": 4, "excluded": 0, "outside": 0, "sampled": 3}
    assert [status["budget"][field] for field in ("total", "batch", "target_f1")] == [6, 2, 0.9]
    assert [(scene["name"], scene["site"]) for scene in project.every("/scenes", role="evaluation")] == [
        ("north", "Oslo")
    ]


def test_a_change_project_is_paired_by_name_and_corrected_by_hand(
    open_page, admin, tmp_path, bad_file, serious_violations
):
    for folder in ("before", "after"):
        (tmp_path / folder).mkdir()
    places = {
        "before/port.tif": 0,
        "after/port.tif": 0,
        "mine_2024.tif": 1,
        "mine_2019.tif": 1,
        "spring.tif": 2,
        "autumn.tif": 2,
        "far_before.tif": 3,
        "far_after.tif": 4,
    }
    for seed, (name, place) in enumerate(places.items()):
        raster(tmp_path, name, seed=seed, size=256, **utm(x=5000 * place))
    page = open_page("/new", admin)
    enter(page, {"Name": "Growth"})
    page.get_by_role("radio", name="Change").click()
    project = go_on_to_imagery(page, admin)
    expect(page.get_by_label("Tiles in all")).to_have_value("200")
    expect(page.get_by_label("Tiles a round")).to_have_value("20")

    drop(page, *tmp_path.iterdir())
    expect(card(page, "1 file left out")).to_contain_text("notes.tif is not")
    expect(row(card(page, "3 pairs to add"), "mine_2024")).to_contain_text(["mine_2019.tif"])
    page.get_by_role("combobox", name="Pair spring.tif with").click()
    page.get_by_role("option", name="autumn.tif").click()
    press(page, "Swap the dates of autumn")
    press(page, "Swap the dates of spring")
    enter(page, {"Evaluation labels": "I will import them", "Tiles in all": 0})
    with page.expect_request("**/scenes") as first:
        press(page, "Start the project")

    expect(row(page, "far_before.tif")).to_contain_text("do not overlap")
    sent = first.value.post_data_json
    expect(page.get_by_text("3 scenes added, and 1 refused")).to_be_visible()
    assert serious_violations(page) == []
    press(page, "Leave the refused out")
    press(page, "Start the project")

    expect(card(page, "What to import").get_by_label("Tiles")).to_have_value("evaluation")
    assert (sent["name"], len(sent["uploads"])) == ("autumn", 2)
    assert [scene["name"] for scene in project.every("/scenes")] == ["autumn", "mine_2024", "port"]
    tiles = project.get("/status")["tiles"]
    assert (tiles["evaluation"] > 0, tiles["pool"] > 0, tiles["sampled"]) == (True, True, 0)


def test_scenes_are_added_later_and_an_interrupted_upload_is_sent_again(
    visit, admin, tmp_path, console_errors
):
    project = admin.new_project("objects", tile_size=64, total=0)
    project.add_scene(old := raster(tmp_path, "old.tif"))
    page = visit(project, "/scenes")
    follow(page, "Add scenes")

    page.route("**/uploads?*", lambda route: route.abort(), times=1)
    choose_files(page, raster(tmp_path, "new.tif", seed=1))
    expect(page.get_by_text("new.tif: The server cannot be reached.")).to_be_visible()
    console_errors.remove("Failed to load resource: net::ERR_FAILED")
    press(page, "Send again")
    choose_files(page, old.rename(tmp_path / "copy.tif"))
    expect(figure(page, "Tiles")).to_have_text("8")
    press(page, "Add the scenes")

    expect(row(page, "copy.tif")).to_contain_text("The project has this already, as old.tif.")
    expect(page.get_by_text("1 scene added, and 1 refused")).to_be_visible()
    assert [scene["name"] for scene in project.every("/scenes")] == ["old.tif", "new.tif"]


def test_a_delivery_and_a_world_file_are_added_with_the_bands_and_crs_given(visit, admin, tmp_path):
    project = admin.new_project("objects", tile_size=64, total=0)
    for n in (0, 1):
        raster(tmp_path, f"dock_MS_R1C{n + 1}.tif", seed=n, size=32, **utm(x=32 * n, metres=1))
    raster(tmp_path, "dock_PAN.tif", pixels=speckle(1, 64, 128), **utm())
    raster(tmp_path, "dock-BROWSE.jpg", driver="JPEG")
    raster(tmp_path, "map.png", seed=5, driver="PNG")
    (tmp_path / "map.pgw").write_text("0.5\n0\n0\n-0.5\n400000\n5000000\n")
    page = visit(project, "/scenes/add")

    drop(page, *tmp_path.iterdir())
    expect(row(page, "dock_MS.tif")).to_contain_text("2 parts · pansharpened")
    expect(card(page, "1 file left out")).to_contain_text("browse image")
    enter(page, {"CRS": "EPSG:32631"})
    page.keyboard.press("Enter")
    expect(row(page, "map.png")).to_contain_text("0.5 m · 1 sidecar")
    change(page, "Edit dock_MS.tif", {"Bands": "3,2,1"})
    enter(page, {"Evaluation ground": "None for now"})
    press(page, "Start the project")

    expect(card(page, "Rounds")).to_be_visible()
    project.settled()
    dock, placed = project.every("/scenes")
    view = project.get(f"/tiles/{project.every('/tiles')[0]['id']}")["scene"]
    assert (dock["width"], view["dates"][0]["rgb_bands"], placed["georeferenced"]) == (128, [3, 2, 1], True)


def test_a_folder_on_the_server_is_imported_and_watched(
    open_page, tmp_path, bad_file, console_errors, serious_violations
):
    (inbox := tmp_path / "inbox").mkdir()
    raster(inbox, "first.tif")
    bad_file.rename(inbox / bad_file.name)
    with Embedded(tmp_path, import_folders=inbox, watch_seconds=1) as server:
        project = server.admin.new_project("objects", tile_size=64, total=0)
        page = open_page(f"/projects/{project.id}/scenes/add", server.admin, base_url=server.url)
        dialog = open_dialog(page, "Import a folder", {"Folder": str(tmp_path)})
        confirm(dialog)
        expect(dialog).to_contain_text("outside the server's import folders")
        forgive(console_errors, 422)
        enter(dialog, {"Folder": str(inbox), "Bands": "3,2,1"})
        dialog.get_by_label("Watch it").check()
        assert serious_violations(page) == []
        confirm(dialog)

        watched = row(card(page, "Folders on the server"), "inbox")
        expect(watched).to_contain_text("notes.tif is not")
        raster(inbox, "second.tif", seed=1)
        expect(watched.get_by_role("cell", name="2", exact=True)).to_be_visible()
        press(watched, "Stop watching")
        expect(watched).to_be_hidden()
        page.close()

        project.settled()
        view = project.get(f"/tiles/{project.every('/tiles')[0]['id']}")["scene"]
        assert [scene["name"] for scene in project.every("/scenes")] == ["first.tif", "second.tif"]
        assert view["dates"][0]["rgb_bands"] == [3, 2, 1]


def test_an_abandoned_project_can_be_deleted(visit, admin, console_errors):
    project = admin.new_project()
    page = visit(project, "/settings")
    change(page, "Change tiles", {"Tile size, in pixels": 48})
    assert project.get()["tile_size"] == 48

    change(page, "Delete project")
    expect(page.get_by_role("heading", name="Projects", exact=True)).to_be_visible()
    project.refusal(404, "GET", "")
    page.close()
    # A poll of the project's status may have crossed its deletion.
    console_errors[:] = [error for error in console_errors if "status of 404" not in error]
