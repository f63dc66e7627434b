"""What the analyst sees, read from the screen."""

import pytest
from playwright.sync_api import expect
from rasterio.warp import transform

from tests.browser.workbench.scenery import BRIGHT, SQUARES, TILE
from tests.raster.samples import utm
from tests.support.waiting import eventually

MARKUP = "<img src=x onerror=alert(1)>"


def turns(analyst, colour):
    seen = []

    def matches():
        seen[:] = analyst.colour_at(16, 18)
        return seen == pytest.approx(colour, abs=4)

    eventually(matches, seconds=60, explain=lambda: f"{seen} is not {colour}")


def test_contrast_gamma_and_bands_change_the_picture(outliner):
    turns(outliner, BRIGHT)
    outliner.press(*["Shift+T"] * 5)
    turns(outliner, [(value + 127.5) / 2 for value in BRIGHT])
    outliner.press("0", *"y" * 10)
    turns(outliner, [255 * (value / 255) ** 0.5 for value in BRIGHT])
    outliner.press("0", "d")
    for channel in ("Red", "Green"):
        outliner.page.get_by_label(channel, exact=True).select_option("Band 3")
    eventually(lambda: len(set(outliner.colour_at(16, 18))) == 1)


def test_outlines_are_filled_as_strongly_as_asked_or_hidden(outliner):
    outliner.press("2")
    outliner.draw_box(*SQUARES[0])
    outliner.press(*"o" * 7)
    sky_blue = [0x56, 0xB4, 0xE9]
    turns(outliner, [(ground + fill) / 2 for ground, fill in zip(BRIGHT, sky_blue, strict=True)])
    outliner.press("h")
    turns(outliner, BRIGHT)


def test_the_scale_and_the_coordinates_are_those_of_the_ground(at_work, field):
    project = field(total=0, profile=utm(y=-5_000_000, metres=2))
    analyst = at_work(project, f"/tiles/{project.every('/tiles')[4]['id']}")
    analyst.ready()
    analyst.hover(10.5, 20.5)
    [lon], [lat] = transform(
        utm()["crs"], "EPSG:4326", [500_000 + 2 * (TILE + 10.5)], [5_000_000 - 2 * (TILE + 20.5)]
    )

    readout = analyst.page.get_by_test_id("coordinates")
    expect(readout).to_contain_text("x 74, y 84")
    north, east = (float(part.split("°")[0]) for part in readout.inner_text().split(", ")[:2])
    assert (north, east) == pytest.approx((lat, lon), abs=2e-5)
    scale = analyst.page.get_by_test_id("scale")
    expect(scale).to_have_text("20 m")
    ten_pixels = analyst.on_screen(10, 0)[0] - analyst.on_screen(0, 0)[0]
    assert scale.locator("i").bounding_box()["width"] == pytest.approx(ten_pixels, abs=1)

    analyst.draw_box(*SQUARES[1])
    analyst.hover(TILE / 2 + 0.1, TILE / 2 + 0.1)
    analyst.press("z")
    expect(readout).to_contain_text("x 109, y 107")
    expect(scale).to_have_text("10 m")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_page_for_objects_is_accessible_and_shows_text_as_text(at_work, field, serious_violations, theme):
    project = field(name=f"{MARKUP} {theme}", guide=f"Guide {MARKUP}", classes=[MARKUP])
    analyst = at_work(project, color_scheme=theme, reduced_motion="reduce")
    analyst.ready()
    analyst.press("d")
    analyst.sees("Overlay opacity")
    analyst.sees(f"Guide {MARKUP}")
    analyst.sees("This is typical")
    expect(analyst.page.get_by_text(MARKUP)).to_have_count(3)
    assert analyst.page.locator("img").count() == 0
    assert analyst.page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [1366, 768]
    assert serious_violations(analyst.page) == []

    on_buttons = analyst.page.locator("[aria-keyshortcuts]:not([aria-keyshortcuts='?'])")
    names = on_buttons.evaluate_all("all => all.map(one => one.ariaLabel ?? one.innerText.split('\\n')[0])")
    analyst.press("d", "?")
    keys = analyst.page.get_by_role("dialog", name="Keys")
    expect(keys).to_have_css("opacity", "1")
    assert len(names) > 20
    assert keys.evaluate("list => list.scrollHeight <= list.clientHeight"), "The list needs scrolling."
    assert [name for name in names if name not in keys.inner_text()] == []
    assert serious_violations(analyst.page) == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_grid_the_map_and_the_scene_browser_are_accessible(at_work, town, serious_violations, theme):
    analyst = at_work(town(), color_scheme=theme, reduced_motion="reduce")
    analyst.ready()
    analyst.leave_by("g")
    analyst.ready()
    analyst.press("c", "s", "1", "s")
    assert serious_violations(analyst.page) == []
    analyst.press("Escape", "m")
    analyst.sees("Click one to label it")
    assert serious_violations(analyst.page) == []
    analyst.press("m")
    expect(analyst.page.get_by_role("link", name="pool.tif")).to_be_visible()
    assert serious_violations(analyst.page) == []
