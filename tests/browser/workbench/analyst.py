"""The workbench, worked with the mouse and the keys."""

import time
from contextlib import contextmanager, nullcontext
from io import BytesIO

import numpy as np
import shapely
from PIL import Image
from playwright.sync_api import expect
from shapely.geometry import shape

MARGINS = {"objects": 0.1, "change": 0.3}
"""The ground that the page shows on each side of a tile, as a share of its size."""
ANSWER_KEYS = ("Enter", "n", "c", "u", *"1234")
LOOKING_SECONDS = 0.7
"""Between two answers, or the page takes the second for a double tap."""


class Analyst:
    """Positions are pixels from the top-left corner of the tile on screen, while it fits the screen."""

    def __init__(self, page, project):
        self.page, self.project = page, project
        self.stage = page.locator("main[data-tiles]")
        self.answered_at = 0
        settings = project.get()
        self.ground = settings["tile_size"] * (1 + 2 * MARGINS[settings["kind"]])

    def ready(self):
        """Waits until tiles are painted; returns their ids."""
        shown = self.page.locator("main[data-tiles][aria-busy=false]").get_attribute("data-tiles")
        ids = [int(number) for number in shown.split(",")]
        self.tile = self.project.get(f"/tiles/{ids[0]}")["tile"]
        return ids

    @contextmanager
    def unhurried(self):
        self.page.wait_for_timeout(1000 * max(0, self.answered_at + LOOKING_SECONDS - time.monotonic()))
        yield
        self.answered_at = time.monotonic()

    def press(self, *keys):
        for key in keys:
            with self.unhurried() if key in ANSWER_KEYS else nullcontext():
                self.page.keyboard.press(key)

    def leave_by(self, *keys):
        """Presses keys that take the tiles off the screen."""
        shown = self.stage.get_attribute("data-tiles")
        self.press(*keys)
        expect(self.page.locator(f"main[data-tiles='{shown}']")).to_have_count(0)

    def saved(self):
        expect(self.page.get_by_test_id("save-state")).to_have_text("All labels saved")

    def submit(self, key="Enter"):
        self.leave_by(key)
        self.saved()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def counts(self, objects):
        expect(self.page.get_by_test_id("class-count").first).to_have_text(f"{objects} in tile")

    def on_screen(self, x, y, pane=0):
        box = self.page.locator("main .ol-viewport").nth(pane).bounding_box()
        width, height = self.tile["width"], self.tile["height"]
        scale = min(box["width"], box["height"]) / self.ground
        return (
            box["x"] + box["width"] / 2 + (x - width / 2) * scale,
            box["y"] + box["height"] / 2 + (y - height / 2) * scale,
        )

    def hover(self, x, y):
        self.page.mouse.move(*self.on_screen(x, y))

    def click(self, *points, **options):
        for point in points:
            self.page.mouse.click(*self.on_screen(*point), **options)

    def drag(self, *points, **options):
        drag(self.page, [self.on_screen(*point) for point in points], **options)

    def draw_box(self, left, top, right, bottom):
        self.press("p")
        self.click((left, top), (right, top), (right, bottom), (left, bottom), (left, top))

    def colour_at(self, x, y, pane=0):
        return colour_at(self.page, *self.on_screen(x, y, pane))

    def objects(self, tile=None):
        """What the server holds in the tile's scene, from left to right, in the tile's pixels."""
        tile = tile or self.tile
        stored = self.project.get(f"/scenes/{tile['scene_id']}/map")["objects"]
        outlines = [shape({"type": "MultiPolygon", "coordinates": one["outline"]}) for one in stored]
        moved = shapely.transform(outlines, lambda points: points - (tile["x"], tile["y"]))
        return sorted(moved, key=lambda outline: outline.bounds)

    def labels(self):
        return self.project.every("/labels")


def drag(page, points, **options):
    page.mouse.move(*points[0])
    page.mouse.down(**options)
    for point in points[1:]:
        page.mouse.move(*point, steps=3)
    page.mouse.up(**options)


def colour_at(page, x, y):
    shot = page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
    return np.asarray(Image.open(BytesIO(shot)).convert("RGB"))[0, 0].tolist()


def assert_outlines(stored, *expected):
    """To within what a screen pixel covers, and the chords that stand for a curve."""
    assert len(stored) == len(expected), stored
    for outline, wanted in zip(stored, expected, strict=True):
        assert outline.symmetric_difference(wanted).buffer(-0.2).is_empty, f"{outline} is not {wanted}"
