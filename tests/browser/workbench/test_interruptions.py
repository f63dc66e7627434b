"""Work survives whatever interrupts it, and earlier answers can be corrected."""

import pytest
from playwright.sync_api import expect
from shapely import Polygon, box

from tests.browser.workbench.analyst import Analyst, assert_outlines
from tests.browser.workbench.scenery import SQUARES
from tests.support.api import PASSWORD, drawing

pytestmark = pytest.mark.usefixtures("failed_requests")

FIRST, SECOND = SQUARES
LABELS = "**/labels?*"


@pytest.fixture
def analyst(at_work, field):
    """At the queue's first tile, with one object drawn."""
    analyst = at_work(field())
    analyst.ready()
    analyst.draw_box(*FIRST)
    return analyst


def test_a_reload_keeps_the_drawing_and_an_open_polygon(analyst):
    before = analyst.ready()
    analyst.click((40, 40), (60, 40))
    analyst.page.reload()
    assert analyst.ready() == before
    analyst.click((50, 60), (40, 40))
    analyst.submit()

    assert_outlines(analyst.objects(), box(*FIRST), Polygon([(40, 40), (60, 40), (50, 60)]))


def test_a_closed_tab_keeps_an_unsent_label_and_the_next_drawing(analyst):
    page, first = analyst.page, analyst.tile
    page.route(LABELS, lambda route: route.abort())
    analyst.leave_by("Enter")
    second = analyst.ready()
    analyst.draw_box(*SECOND)
    page.close()
    assert analyst.labels() == []

    returned = Analyst(page.context.new_page(), analyst.project)
    returned.page.goto(page.url)
    assert returned.ready() == second
    returned.submit()

    assert [label["tile_id"] for label in returned.labels()] == [first["id"], *second]
    assert any(outline.hausdorff_distance(box(*FIRST)) < 0.2 for outline in returned.objects(first))
    assert any(outline.hausdorff_distance(box(*SECOND)) < 0.2 for outline in returned.objects())


def test_labelling_goes_on_through_a_network_drop(analyst):
    first = analyst.tile
    analyst.page.context.set_offline(True)
    analyst.leave_by("Enter")
    analyst.ready()
    analyst.leave_by("n")
    analyst.sees("2 labels kept in this browser, retrying")
    assert analyst.labels() == []
    analyst.page.context.set_offline(False)
    analyst.saved()

    assert len(analyst.labels()) == 2
    assert_outlines(analyst.objects(first), box(*FIRST))


def test_a_label_whose_receipt_was_lost_is_stored_once(analyst):
    def lose_receipt(route):
        assert route.fetch().ok
        route.abort()

    analyst.page.route(LABELS, lose_receipt, times=1)
    analyst.submit()

    assert (len(analyst.labels()), analyst.project.get("/status")["budget"]["spent"]) == (1, 1)
    assert_outlines(analyst.objects(), box(*FIRST))


def test_a_label_waits_for_a_server_that_restarts(analyst, deployment):
    deployment.stop()
    try:
        analyst.leave_by("Enter")
        analyst.sees("1 label kept in this browser, retrying")
    finally:
        deployment.start()
    analyst.saved()

    assert_outlines(analyst.objects(), box(*FIRST))


def test_a_label_waits_for_an_expired_sign_in(analyst, person):
    page = analyst.page
    cookies = page.context.cookies()
    assert page.context.request.delete("/api/v1/session").ok
    page.context.add_cookies(cookies)
    analyst.press("Enter")
    page.get_by_label("Name").fill(person.name)
    page.get_by_role("textbox", name="Password").fill(PASSWORD)
    assert analyst.labels() == []
    page.keyboard.press("Enter")
    analyst.saved()

    assert_outlines(analyst.objects(), box(*FIRST))


def test_a_refused_label_is_kept_and_opens_again(analyst):
    refused = analyst.ready()
    analyst.page.route(LABELS, lambda route: route.fulfill(status=422, json={"detail": "Not so."}), times=1)
    analyst.leave_by("Enter")
    analyst.sees("Not so.")
    analyst.page.get_by_role("button", name="Open the tile").click()
    expect(analyst.stage).to_have_attribute("data-tiles", str(*refused))
    analyst.ready()
    analyst.draw_box(*SECOND)
    analyst.submit()

    assert_outlines(analyst.objects(), box(*FIRST), box(*SECOND))


def test_a_label_that_comes_second_is_kept_as_a_conflict_and_says_so(analyst):
    x, y = analyst.tile["x"], analyst.tile["y"]
    analyst.project.label(analyst.tile, "outlined", edits=[drawing(x + 40, y + 40, x + 50, y + 50)])
    analyst.submit()

    analyst.sees("Someone else changed that tile first")
    assert [label["conflict"] for label in analyst.labels()] == [None, "stale"]
    assert_outlines(analyst.objects(), box(40, 40, 50, 50))


@pytest.mark.parametrize("offline", [False, True], ids=["saved", "unsent"])
def test_back_corrects_an_earlier_tile_and_returns_to_the_queue(analyst, offline):
    first = analyst.tile
    analyst.page.context.set_offline(offline)
    analyst.leave_by("Enter")
    second = analyst.ready()
    analyst.leave_by("s", "1")
    waiting = analyst.ready()
    if not offline:
        analyst.saved()
    analyst.leave_by(",")
    assert analyst.ready() == second
    analyst.sees("Skipped: unsure")
    analyst.leave_by(",")
    assert analyst.ready() == [first["id"]]
    analyst.press("v")
    analyst.drag((16, 18), (26, 18))
    analyst.leave_by("Enter")
    assert analyst.ready() == waiting
    analyst.page.context.set_offline(False)
    analyst.saved()

    assert_outlines(analyst.objects(first), box(18, 10, 34, 26))
    budget = analyst.project.get("/status")["budget"]
    assert [budget[name] for name in ("spent", "skips", "corrections", "conflicts")] == [1, 1, 1, 0]


def test_a_tile_whose_imagery_is_missing_cannot_be_answered(analyst):
    analyst.press("Control+z")
    analyst.page.route("**/images/**", lambda route: route.abort())
    analyst.page.reload()
    analyst.sees("The imagery did not load")
    analyst.press("n")
    analyst.page.unroute("**/images/**")
    analyst.ready()
    analyst.saved()

    assert analyst.labels() == []


def test_a_second_tab_shows_the_drawing_instead_of_erasing_it(analyst):
    second = Analyst(analyst.page.context.new_page(), analyst.project)
    second.page.goto(analyst.page.url)
    second.ready()
    analyst.draw_box(*SECOND)
    second.counts(2)
    second.submit()

    assert_outlines(second.objects(), box(*FIRST), box(*SECOND))


def test_a_refused_label_opens_on_a_tile_that_is_already_shown(analyst):
    analyst.page.route(LABELS, lambda route: route.fulfill(status=422, json={"detail": "Not so."}), times=1)
    analyst.leave_by("Enter")
    analyst.sees("Not so.")
    analyst.leave_by(",")
    analyst.ready()
    analyst.page.get_by_role("button", name="Open the tile").click()
    analyst.counts(1)


def test_work_is_kept_under_a_name_that_no_other_installation_has(analyst):
    user = analyst.page.request.get("/api/v1/session").json()
    analyst.page.route(LABELS, lambda route: route.abort())
    analyst.leave_by("Enter")
    analyst.ready()
    analyst.draw_box(*SECOND)

    kept = {tuple(key.split(":")[1:3]) for key in analyst.page.evaluate("Object.keys(localStorage)")}
    assert {(kind, user["uuid"]) for kind in ("outbox", "draft", "trail")} <= kept
