"""Reviewing by keyboard, and what comes back to analysts."""

import pytest
import shapely
from playwright.sync_api import expect

from tests.browser.workbench.analyst import assert_outlines
from tests.support.api import drawing


@pytest.fixture(scope="module")
def author(admin):
    return admin.new_user()


def test_change_is_accepted_corrected_and_sent_back_by_keyboard(at_work, town, author, serious_violations):
    project = town(total=0)
    project.call("PATCH", "", {"review_share": 1})
    labelling = project.member(author)
    for tile in project.every("/tiles")[:5]:
        labelling.label(tile, "changed", seconds=3)

    reviewer = at_work(project, "/review", role="reviewer")
    for key in ("Enter", "u"):
        reviewer.ready()
        reviewer.submit(key)
    sent_back = reviewer.ready()
    reviewer.press("Shift+S")
    reviewer.page.keyboard.type("Just <b>cloud</b>, unsure?", delay=10)
    assert serious_violations(reviewer.page) == []
    reviewer.submit()
    reviewer.press("g")
    expect(reviewer.page.get_by_text("2 of 2 pairs changed")).to_be_visible()
    reviewer.ready()
    reviewer.press("Space")
    reviewer.submit()
    reviewer.sees("The share of 100% is reviewed.")
    verdicts = [review["verdict"] for review in project.every("/reviews")][::-1]
    assert verdicts == ["accepted", "corrected", "sent_back", "corrected", "accepted"]

    analyst = at_work(project, user=author)
    assert analyst.ready() == sent_back
    analyst.sees("Just <b>cloud</b>, unsure?")
    analyst.submit("u")
    assert reviewer.ready() == sent_back


@pytest.mark.parametrize(
    ("keys", "verdict"), [(["Shift+Enter"], "taken"), (["Shift+W", "Enter"], "corrected")]
)
def test_a_blind_drawing_is_shown_beside_the_first_and_taken(
    admin, at_work, field, author, open_page, keys, verdict
):
    project = field(total=0)
    project.call("PATCH", "", {"second_opinion_share": 1})
    project.member(author).label(
        project.every("/tiles")[0], "outlined", edits=[drawing(5, 5, 20, 20)], seconds=9
    )
    second = at_work(project)
    second.ready()
    second.counts(0)
    second.draw_box(30, 30, 50, 50)
    second.submit()

    reviewer = at_work(project, "/review", role="reviewer", user=admin)
    reviewer.ready()
    reviewer.counts(1)
    reviewer.sees("1 aircraft, dashed in pink")
    reviewer.leave_by(*keys)
    reviewer.saved()
    assert_outlines(reviewer.objects(), shapely.box(30, 30, 50, 50))

    page = open_page(f"/projects/{project.id}/quality", admin)
    expect(page.get_by_role("row", name="Everyone")).to_contain_text("1, 1, 0")
    page.get_by_role("link", name="Audit").click()
    expect(page.get_by_role("row", name="Reviewed a label")).to_contain_text(f"Verdict: {verdict}")
