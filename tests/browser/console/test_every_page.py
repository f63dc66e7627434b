"""What holds on all pages: accessibility, users' text, a laptop's width and each role's limits."""

import pytest
from playwright.sync_api import expect

from tests.browser.console.driving import HOSTILE, follow, open_dialog


def go_within(page, path):
    """As a link would, which is far cheaper than loading the application again."""
    page.evaluate("path => history.pushState(null, '', path)", path)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_pages_are_accessible_fit_a_laptop_and_show_markup_as_text(
    open_page, admin, trained, serious_violations, theme
):
    live = trained.settled()["model"]
    trained.post(f"/models/{live['id']}/report")
    here = f"/projects/{trained.id}"
    landmarks = {
        "/": "16 of 100 spent",
        "/new": "What will analysts label?",
        "/users": HOSTILE,
        "/tokens": "Revoke",
        here: "Live model",
        f"{here}/scenes": HOSTILE,
        f"{here}/scenes/add": "Drop both dates here",
        f"{here}/labels": HOSTILE,
        f"{here}/labels/import": "Drop a mask image",
        f"{here}/quality": "Throughput",
        f"{here}/audit": HOSTILE,
        f"{here}/models": "Worst mistakes",
        f"{here}/jobs": HOSTILE,
        f"{here}/members": HOSTILE,
        f"{here}/settings": "Labelling guide",
    }
    page = open_page("/tokens", admin, color_scheme=theme, reduced_motion="reduce")
    expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", theme)

    def faults():
        too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
        markup = page.locator("img[src=x]").count()
        return serious_violations(page) + ["too wide"] * too_wide + ["markup"] * markup

    found = {}
    for path, landmark in landmarks.items():
        go_within(page, path)
        expect(page.get_by_role("main")).to_contain_text(landmark)
        found[path] = faults()
    expect(page.get_by_label("Labelling guide")).to_have_value(HOSTILE)
    follow(page, "Members")
    expect(open_dialog(page, "Remove")).to_have_css("opacity", "1")
    found["dialog"] = faults()
    page.context.clear_cookies()
    page.reload()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    found["sign-in"] = faults()

    assert {path: faults for path, faults in found.items() if faults} == {}


@pytest.mark.parametrize(
    ("role", "tabs", "buttons"),
    [
        ("analyst", ["Overview", "Scenes", "Models", "Jobs"], set()),
        (
            "reviewer",
            ["Overview", "Scenes", "Labels", "Quality", "Models", "Predictions", "Jobs"],
            {"Export", "Predict", "Show"},
        ),
    ],
)
def test_a_role_is_offered_only_what_it_may_do(visit, trained, colleague, role, tabs, buttons):
    trained.member(colleague, role)
    page = visit(trained, user=colleague)
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(tabs)

    offered = set()
    for tab in tabs:
        follow(page.get_by_role("navigation"), tab)
        expect(
            page.get_by_role("main").get_by_role(
                "heading", name=tab.replace("Overview", "Rounds"), exact=True
            )
        ).to_be_visible()
        expect(page.locator("[aria-busy]")).to_have_count(0)
        offered |= set(page.locator("main button:not(:has(img))").all_inner_texts())
    assert offered - {"Previous", "Next", "Examine model 2"} == buttons

    go_within(page, f"/projects/{trained.id}/settings")
    expect(page.get_by_text(f"takes the role admin, and yours is {role}")).to_be_visible()
    go_within(page, "/users")
    expect(page.get_by_text("There is no page for you at this address.")).to_be_visible()
