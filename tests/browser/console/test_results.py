"""What the labels bought: curves, mistakes, models and the gallery."""

from playwright.sync_api import expect

from tests.browser.console.driving import card, change, enter, follow, press, row
from tests.support.imagery import TILE, add_pair


def test_the_learning_curve_has_each_model_by_labels_and_by_minutes(visit, trained):
    page = visit(trained)
    curve, (_, live) = card(page, "Learning curve"), trained.every("/models")
    dots = curve.locator(".recharts-line-dot")

    expect(curve).to_contain_text(f"90% interval is {live['f1_low']:.2f} to {live['f1_high']:.2f}")
    expect(dots).to_have_count(2)
    expect(curve.locator(".recharts-area-area")).to_be_visible()
    expect(curve.locator(".recharts-xAxis-tick-labels text").last).to_have_text("16")
    curve.get_by_text("Analyst minutes").click()
    expect(curve.locator(".recharts-xAxis-tick-labels text").last).to_have_text("4")
    dots.first.hover(force=True)
    expect(curve).to_contain_text("8 labels in 2 min")


def test_a_rollback_holds_until_it_is_released(visit, trained):
    page = visit(trained, "/models")

    def live():
        status = trained.get("/status")
        return status["model"]["number"], status["model_held"]

    change(page, "Roll back", within=row(page, "Model 1"))
    assert live() == (1, True)
    change(page, "Roll back", within=row(page, "Model 2"))
    press(page, "Release the rollback")
    expect(page.get_by_role("button", name="Release the rollback")).to_be_hidden()
    assert live() == (2, False)


def test_mistakes_lead_to_their_tiles(visit, trained):
    page = visit(trained, "/models")
    press(row(page, "Model 1"), "Show")
    press(page, "Examine model 1")

    expect(card(page, "Precision against recall").locator(".recharts-line-curve")).to_be_attached()
    mistakes = card(page, "Worst mistakes of model 1")
    tiles = {(tile["x"], tile["y"]): tile["id"] for tile in trained.every("/tiles", role="evaluation")}
    for kind, corner in {"Misses": (48, 0), "False alarms": (0, 0)}.items():
        mistakes.get_by_text(kind).click()
        link = mistakes.locator(f"a[href$='/label/tiles/{tiles[corner]}']")
        expect(link.get_by_alt_text("After")).to_have_js_property("naturalWidth", 16)


def test_the_gallery_pages_and_filters(visit, trained, colleague):
    page = visit(trained, "/labels")
    labels = card(page, "Labels").get_by_role("button").filter(has=page.get_by_alt_text("Before"))

    expect(labels).to_have_count(20)
    press(page, "Next")
    expect(labels).to_have_count(12)
    enter(page, {"Ground": "Pool", "Answer": "Changed"})
    expect(labels).to_have_count(8)
    labels.filter(has_text=f"{colleague.name} ·").first.click()
    expect(page.get_by_role("dialog").get_by_role("row").last).to_contain_text("Analyst")
    press(page, f"All by {colleague.name}")
    expect(labels).to_have_count(4)
    page.reload()
    expect(labels).to_have_count(4)

    follow(page, "Overview")
    follow(page, "Round 2")
    expect(labels).to_have_count(8)
    expect(labels.filter(has_text=f"{colleague.name} ·")).to_have_count(0)


def test_the_overview_says_why_a_training_failed(visit, deployment, admin, tmp_path):
    project = admin.new_project(tile_size=TILE, total=0)
    deployment.lose_network(project)
    add_pair(project, tmp_path, size=32)
    project.import_labels(tmp_path / "pool.png")
    project.settled()
    page = visit(project)

    expect(page.get_by_label("State")).to_contain_text("The latest training failed. There is no network")
