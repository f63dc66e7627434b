"""Finding tiles without the queue: by scene, on its map, and by likeness."""

from playwright.sync_api import expect

from tests.browser.workbench.analyst import colour_at
from tests.browser.workbench.scenery import SQUARES, TILE, add_field
from tests.support.imagery import true_answer
from tests.support.waiting import eventually


def on_map(page, x, y):
    """Where a place is on screen, given as shares of a square scene that fits its map."""
    expect(page.get_by_text("Click one to label it")).to_be_visible()
    box = page.locator("main[aria-busy=false]").bounding_box()
    side = box["height"] / 1.04
    return box["x"] + box["width"] / 2 + (x - 0.5) * side, box["y"] + box["height"] / 2 + (y - 0.5) * side


def test_any_tile_is_labelled_from_its_scenes_map(at_work, field, tmp_path):
    project = field()
    add_field(project, tmp_path, "north apron.tif", tiles=2)
    project.settled()
    analyst = at_work(project, "/scenes")
    page = analyst.page
    cards = page.get_by_role("main").get_by_role("link")
    expect(cards).to_have_count(2)
    page.get_by_role("searchbox").fill("APRON")
    expect(cards).to_have_count(1)
    cards.click()
    page.mouse.click(*on_map(page, 0.7, 0.2))
    analyst.ready()
    assert (analyst.tile["x"], analyst.tile["y"]) == (TILE, 0)
    assert project.get("/status")["budget"]["leased"] == 0
    analyst.draw_box(*SQUARES[0])
    analyst.leave_by("Enter")

    expect(page.get_by_test_id("legend")).to_have_text(["✓Labelled 1", "×Skipped 0", "aircraft 1", "ship 0"])
    eventually(lambda: colour_at(page, *on_map(page, 0.95, 0.05))[2] > 40)
    assert colour_at(page, *on_map(page, 0.45, 0.05))[2] < 40


def test_the_map_shows_where_the_model_is_unsure_and_what_it_predicts(at_work, town):
    project = town(batch=8)
    for tile in project.every("/tiles")[:8]:
        project.label(tile, true_answer(tile))
    project.settled()
    scene = project.get(f"/scenes/{tile['scene_id']}/map")
    analyst = at_work(project, f"/scenes/{tile['scene_id']}", role="reviewer")
    page, tiles = analyst.page, scene["tiles"]
    least_sure = tiles["uncertainty"].index(max(tiles["uncertainty"]))
    place = on_map(page, (tiles["x"][least_sure] + 8.5) / 128, (tiles["y"][least_sure] + 8.5) / 128)

    analyst.press("1", "2")
    eventually(lambda: (colour := colour_at(page, *place))[0] - colour[2] > 100)
    analyst.press("3")
    analyst.sees("Predicted changed")
    predicted = project.get(f"/scenes/{tile['scene_id']}/predictions")["changed_tiles"]
    assert predicted
    expect(page.get_by_test_id("legend")).to_have_text([f"Predicted changed {len(predicted)}"])


def test_a_tile_that_awaits_its_scan_does_not_pass_for_a_sure_one(at_work, town):
    project = town(batch=8, total=8)
    tiles = project.every("/tiles")
    scene = tiles[0]["scene_id"]
    north = [[[[0, 0], [128, 0], [128, 32], [0, 32], [0, 0]]]]
    area = project.post("/areas", {"name": "North", "scene_id": scene, "outline": north})
    project.set_budget(9, 8)
    for tile in tiles[:8]:
        project.label(tile, true_answer(tile))
    project.settled()
    project.set_budget(8, 8)  # so that no round is open, and nothing more is scanned
    project.call("DELETE", f"/areas/{area['id']}")
    analyst = at_work(project, f"/scenes/{scene}")
    place = on_map(analyst.page, 0.8, 0.8)
    bare = colour_at(analyst.page, *place)

    analyst.press("1", "2")
    expect(analyst.page.get_by_test_id("legend")).to_have_text(["Not scanned yet 48"])
    eventually(lambda: colour_at(analyst.page, *place) != bare)


def test_more_like_this_leads_through_similar_tiles_and_back_to_the_queue(at_work, town):
    analyst = at_work(town())
    queued = analyst.ready()
    similar = [tile["id"] for tile in analyst.project.get(f"/tiles/{queued[0]}/similar")]
    analyst.press("l")
    analyst.sees("Label all 12")
    analyst.leave_by("Enter")
    for key in "c.u":
        analyst.ready()
        analyst.leave_by(key)
    assert analyst.ready() == [similar[3]]
    analyst.leave_by("q")
    analyst.saved()

    assert analyst.ready() == queued
    given = [(label["tile_id"], label["answer"]) for label in analyst.labels()]
    assert given == [(similar[0], "changed"), (similar[2], "unchanged")]
