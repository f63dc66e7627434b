"""Comparing two dates, one pair at a time or a page at a time."""

import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.browser.workbench.analyst import drag
from tests.support.imagery import true_answer
from tests.support.waiting import eventually

BRIGHTENED = 120
"""What the later date adds to a changed pixel. No earlier pixel is as bright."""


def shows(analyst, dates, *places):
    def date_at(x, pane):
        return "after" if min(analyst.colour_at(x, 4.5, pane)) > BRIGHTENED else "before"

    eventually(lambda: [date_at(*place) for place in places] == dates.split(), seconds=60)


def test_the_dates_are_shown_side_by_side_by_swipe_and_by_flicker(at_work, town):
    project = town(total=0, scene={"acquired_at": datetime(2025, 7, 5, tzinfo=UTC).isoformat()})
    changed = project.every("/tiles")[9]
    analyst = at_work(project, f"/tiles/{changed['id']}", reduced_motion="reduce", locale="en-GB")
    analyst.ready()
    analyst.sees("After · 5 Jul 2025")
    shows(analyst, "before after", (4.5, 0), (4.5, 1))

    analyst.press("w")
    across = [(x, 0) for x in (1.5, 5.5, 10.5)]
    shows(analyst, "before before after", *across)
    drag(analyst.page, [analyst.on_screen(8, 12), analyst.on_screen(3, 12)])
    shows(analyst, "before after after", *across)
    analyst.press(*"]" * 6)
    shows(analyst, "before before before", *across)

    analyst.press("k", "Space")
    shows(analyst, "after after after", *across)
    analyst.press("p")
    shows(analyst, "before", across[0])
    shows(analyst, "after", across[0])


def test_a_held_key_answers_one_tile(at_work, town):
    analyst = at_work(town())
    first = analyst.ready()
    analyst.page.keyboard.down("c")
    expect(analyst.stage).not_to_have_attribute("data-tiles", str(*first))
    second = analyst.ready()
    analyst.page.keyboard.down("c")
    analyst.page.keyboard.up("c")
    analyst.saved()

    assert (analyst.ready(), len(analyst.labels())) == (second, 1)


def test_a_page_of_the_grid_survives_a_reload_and_is_submitted_and_corrected(at_work, town):
    analyst = at_work(town())
    analyst.ready()
    analyst.leave_by("g")
    page_of_tiles = analyst.ready()
    cells = analyst.stage.get_by_role("button")
    given = {number: true_answer(analyst.project.get(f"/tiles/{number}")["tile"]) for number in page_of_tiles}
    for place, answer in enumerate(given.values()):
        if answer == "changed":
            cells.nth(place).click()
    analyst.page.reload()
    assert analyst.ready() == page_of_tiles
    analyst.press("ArrowDown", "ArrowRight", "s", "4")
    given[page_of_tiles[4]] = "skipped"
    analyst.submit()

    assert (len(given), set(given.values())) == (12, {"changed", "unchanged", "skipped"})
    assert {label["tile_id"]: label["answer"] for label in analyst.labels()} == given
    following = analyst.ready()
    assert len(set(following) - set(given)) == 12

    analyst.leave_by(",")
    assert analyst.ready() == page_of_tiles
    analyst.press("ArrowUp", "ArrowLeft", "ArrowLeft", "Space")
    analyst.submit()
    [correction] = analyst.labels()[12:]
    assert (correction["tile_id"], correction["revision"]) == (page_of_tiles[0], 2)
    assert {correction["answer"], given[page_of_tiles[0]]} == {"changed", "unchanged"}
    assert analyst.ready() == following


def test_a_pair_of_the_grid_is_enlarged_and_the_page_is_seen_again_before_it_is_sent(at_work, town):
    analyst = at_work(town())
    analyst.ready()
    analyst.leave_by("g")
    page_of_tiles = analyst.ready()
    cells = analyst.stage.get_by_role("button")
    width = cells.first.bounding_box()["width"]
    cells.nth(7).hover()
    analyst.press("z", "Space")
    expect(cells).to_have_accessible_name("Pair 8: Changed")
    assert cells.bounding_box()["width"] > 2.5 * width
    analyst.press("Enter")
    expect(cells).to_have_count(12)
    analyst.submit()

    changed = [label["tile_id"] for label in analyst.labels() if label["answer"] == "changed"]
    assert changed == [page_of_tiles[7]]


def test_a_dark_date_is_evened_out_and_the_switch_keeps_no_key(at_work, town):
    project = town(total=0)
    analyst = at_work(project, f"/tiles/{project.every('/tiles')[9]['id']}", reduced_motion="reduce")
    analyst.ready()
    analyst.page.get_by_role("switch", name="Even out the exposure").click(force=True)
    eventually(lambda: any(max(analyst.colour_at(x + 0.5, 4.5)) > BRIGHTENED for x in range(6)))

    expect(analyst.page.locator(":focus")).to_have_count(0)


def test_an_evaluation_tile_says_that_it_is_no_part_of_the_round(at_work, town):
    project = town(scene={"role": "evaluation"})
    project.call("PUT", "/evaluation/sample", {"tiles": 2})
    project.settled()
    analyst = at_work(project)
    analyst.ready()
    analyst.sees("Evaluation tile: not part of the round")
    analyst.submit("c")

    budget = project.get("/status")["budget"]
    assert (budget["evaluation"], budget["spent"]) == (1, 0)


def test_an_empty_queue_explains_itself_and_resumes(at_work, town):
    analyst = at_work(town(total=0))
    analyst.sees("The budget is spent")
    analyst.project.set_budget(50, 50)
    analyst.ready()
    analyst.submit("u")

    analyst.sees("Last: unchanged")
    expect(analyst.page.get_by_test_id("round")).to_have_text("Round 11 of 50")


def test_a_double_tap_answers_one_page(at_work, town):
    analyst = at_work(town())
    analyst.ready()
    analyst.leave_by("g")
    analyst.ready()
    analyst.page.clock.set_fixed_time(datetime(2030, 1, 1, tzinfo=UTC))
    analyst.submit()
    following = analyst.ready()
    analyst.press("Enter")
    analyst.saved()

    assert (analyst.ready(), len(analyst.labels())) == (following, 12)


def test_a_skip_by_mouse_is_for_the_pair_pointed_at_and_not_those_on_the_way(at_work, town):
    analyst = at_work(town())
    page = analyst.page
    page.clock.install()
    page.reload()
    analyst.ready()
    analyst.leave_by("g")
    analyst.ready()
    page.clock.pause_at(datetime(2100, 1, 1, tzinfo=UTC))
    cells = analyst.stage.get_by_role("button")
    for place, rest in ((3, 1000), (11, 20)):
        box = cells.nth(place).bounding_box()
        page.mouse.move(box["x"] + 9, box["y"] + 9)
        expect(cells.nth(place)).to_have_attribute("aria-current", "true")
        page.clock.run_for(rest)
    page.get_by_role("button", name="Skip…").hover()
    expect(cells.nth(3)).to_have_attribute("aria-current", "true")
    page.get_by_role("button", name="Skip…").click()
    page.get_by_role("button", name="Cloud").click()

    expect(analyst.stage.locator("[data-answer=skipped]")).to_have_accessible_name(re.compile("^Pair 4:"))
