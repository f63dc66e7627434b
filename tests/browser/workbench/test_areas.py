"""Drawing an area on a scene's map, and managing areas in the console."""

from playwright.sync_api import expect

from tests.browser.workbench.test_scenes import on_map


def test_an_admin_draws_an_area_and_removes_it_in_the_console(at_work, town, serious_violations):
    project = town()
    analyst = at_work(project, f"/scenes/{project.every('/scenes')[0]['id']}", role="admin")
    page = analyst.page
    corners = [on_map(page, x, y) for x, y in [(0.02, 0.02), (0.48, 0.02), (0.48, 0.23), (0.02, 0.23)]]
    analyst.press("a")
    analyst.sees("Click the area's corners")
    for corner in corners:
        page.mouse.move(*corner)
        page.mouse.click(*corner)
    analyst.press("Enter")
    page.get_by_role("textbox", name="Name").press_sequentially("Main quay")
    analyst.press("Enter")

    expect(page.get_by_test_id("legend").last).to_have_text("Tiles outside 56")
    page.goto(f"/projects/{project.id}/areas")
    expect(page.get_by_role("cell", name="Main quay")).to_be_visible()
    assert serious_violations(page) == []
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("There are no areas")).to_be_visible()
    assert project.get("/status")["tiles"]["pool"] == 64
