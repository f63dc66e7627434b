"""A round of each kind labelled in the browser, the next arriving by itself, and the model's proposals."""

import pytest
from playwright.sync_api import expect
from shapely import box
from shapely.geometry import shape

from tests.browser.workbench.analyst import assert_outlines
from tests.browser.workbench.scenery import SQUARES
from tests.support.api import drawing
from tests.support.imagery import true_answer

TRAINING_SECONDS = 800

pytestmark = pytest.mark.timeout(TRAINING_SECONDS + 100)


def squares_in(tile):
    x, y = tile["x"], tile["y"]
    return [(x + left, y + top, x + right, y + bottom) for left, top, right, bottom in SQUARES]


def outlines_of(items):
    return [shape({"type": "MultiPolygon", "coordinates": item["outline"]}) for item in items]


@pytest.fixture(scope="module")
def airfield(field):
    """Shared, so that only one model for objects is trained."""
    return field(tiles=4, batch=3, classes=["aircraft"])


@pytest.fixture
def proposing(airfield, at_work):
    """An analyst at a tile with two proposals, and their outlines from left to right."""
    if not airfield.get("/status")["model"]:
        for tile in airfield.leased_tiles(3):
            airfield.label(tile, "outlined", edits=[drawing(*square) for square in squares_in(tile)])
        airfield.settled(TRAINING_SECONDS)
    airfield.set_budget(100, 100)
    airfield.settled()
    analyst = at_work(airfield)
    [tile_id] = analyst.ready()
    expect(analyst.page.get_by_role("button", name="Accept 2 and submit")).to_be_visible()
    proposed = outlines_of(airfield.get(f"/tiles/{tile_id}")["proposals"])
    return analyst, sorted(proposed, key=lambda outline: outline.bounds)


def test_a_round_of_outlines_is_followed_by_one_with_proposals(at_work, airfield):
    analyst, drawn = at_work(airfield), []
    # The round, and the one tile that the reserve gives while the model learns.
    for _ in range(3 + 1):
        analyst.ready()
        for square in SQUARES:
            analyst.draw_box(*square)
        drawn += [box(*square) for square in squares_in(analyst.tile)]
        analyst.submit()

    assert airfield.settled(TRAINING_SECONDS)["model"]["live"]
    expect(analyst.page.get_by_role("button", name="Accept 2 and submit")).to_be_visible()
    expect(analyst.page.get_by_test_id("round")).to_have_text("Round 21 of 3")
    assert_outlines(outlines_of(edit for label in analyst.labels() for edit in label["edits"]), *drawn)


def test_one_key_accepts_the_proposals_unchanged(proposing):
    analyst, proposed = proposing
    analyst.submit()

    label = analyst.labels()[-1]
    assert (label["proposals"], [edit["origin"] for edit in label["edits"]]) == (2, ["proposal"] * 2)
    assert_outlines(sorted(outlines_of(label["edits"]), key=lambda outline: outline.bounds), *proposed)


def test_a_proposal_is_fixed_or_removed_and_stays_so_after_a_reload(proposing):
    analyst, proposed = proposing
    analyst.click((45, 43), button="right")
    analyst.press("e")
    analyst.click((16, 18))
    analyst.page.reload()
    analyst.ready()
    analyst.counts(1)
    analyst.submit()

    label = analyst.labels()[-1]
    assert (label["proposals"], [edit["origin"] for edit in label["edits"]]) == (2, ["fixed_proposal"])
    [fixed] = outlines_of(label["edits"])
    assert (proposed[0] - fixed).area == pytest.approx(3.14 * 4**2, abs=3)


def test_nothing_here_rejects_the_proposals(proposing):
    analyst, _ = proposing
    analyst.press("x")
    analyst.counts(0)
    analyst.press("Control+z")
    analyst.counts(2)
    analyst.submit("n")

    label = analyst.labels()[-1]
    assert (label["answer"], label["proposals"], label["edits"]) == ("outlined", 2, [])


def test_a_round_of_pairs_is_followed_by_the_next(at_work, town):
    analyst, given = at_work(town(batch=8)), {}
    # The round, and the half that the reserve gives while the model learns.
    for _ in range(8 + 4):
        [tile_id] = analyst.ready()
        given[tile_id] = answer = true_answer(analyst.tile)
        if len(given) % 2:
            analyst.leave_by(answer[0])
        else:
            with analyst.unhurried():
                analyst.page.get_by_role("button", name=answer.title(), exact=True).click()
            expect(analyst.stage).not_to_have_attribute("data-tiles", str(tile_id))

    assert analyst.ready()[0] not in given
    expect(analyst.page.get_by_test_id("round")).to_have_text("Round 24 of 8")
    assert {label["tile_id"]: label["answer"] for label in analyst.labels()} == given
    assert analyst.project.get("/status")["model"]["live"]
