"""From an answer's key press to the next tile painted, in Chromium, on generated scenes.

The server is `tilewise serve`, on the same machine. The time ends after the frame that follows the page's
word that all imagery and outlines are drawn, so it errs on the long side.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np
from playwright.sync_api import Page, sync_playwright
from shapely import box, get_coordinates

from benchmarks.figures import Figure, duration, within
from tests.support.api import PASSWORD, Api, ProjectApi
from tests.support.deployments import Embedded
from tests.support.servers import program
from tests.support.waiting import eventually
from tilewise_cli import synthetic

LONGEST_P95 = 0.1
PRESSES, PAGES = 40, 10
PAUSE = 0.4
"""The seconds spent looking at a tile."""
GRID_PAGE = 12
SPARE_TILES = 8
NEVER_FULL = 5000
"""A batch that the run does not complete, so that the queue never waits for a model."""

STOPWATCH = """() => addEventListener("keydown", ({ timeStamp }) => {
  const stage = document.querySelector("main");
  const before = stage.dataset.tiles;
  window.painted = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (stage.dataset.tiles === before || stage.ariaBusy !== "false") return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    });
    observer.observe(stage, { attributes: true });
  });
}, { capture: true })"""


def airfields(admin: Api, folder: Path, tiles: int) -> ProjectApi:
    """With a live model, so that tiles arrive with proposals."""
    project = admin.new_project("objects", total=NEVER_FULL, batch=4)
    aircraft = synthetic.airfield(folder / "known.tif", seed=0)
    project.add_scene(folder / "known.tif")
    project.settled()
    for tile in project.every("/tiles"):
        ground = box(tile["x"], tile["y"], tile["x"] + tile["width"], tile["y"] + tile["height"])
        edits = [
            {
                "object_id": str(uuid4()),
                "class_name": "aircraft",
                "outline": [[get_coordinates(one).tolist()]],
            }
            for one in (whole.exterior for whole in aircraft if ground.contains(whole.centroid))
        ]
        project.label(tile, "outlined", edits=edits)
    project.settled(900)
    prompt = f"/scenes/{tile['scene_id']}/outline", {"point": [9, 9]}
    eventually(lambda: project.raw("POST", *prompt).is_success)  # or its network would load during the run
    project.set_budget(NEVER_FULL, NEVER_FULL)
    for seed in range(1, -(-tiles // 4) + 1):
        synthetic.airfield(folder / f"{seed}.tif", seed=seed)
        project.add_scene(folder / f"{seed}.tif")
    project.settled(900)
    return project


def towns(admin: Api, folder: Path, tiles: int) -> ProjectApi:
    project = admin.new_project("change", total=NEVER_FULL, batch=NEVER_FULL)
    for seed in range(-(-tiles // 64)):
        dates = folder / f"town-{seed}-before.tif", folder / f"town-{seed}.tif"
        synthetic.town(*dates, seed=seed)
        project.add_scene(*dates)
    project.settled(900)
    return project


def times(
    page: Page, project: ProjectApi, *, mode: str, key: str | None, presses: int, pause: float
) -> list[float]:
    """In milliseconds. `mode` is the key that chooses the tool or the comparison."""
    page.goto(f"/projects/{project.id}/label")
    page.locator("main[aria-busy=false]").wait_for()
    page.keyboard.press(mode)
    page.wait_for_timeout(2000)
    page.locator("main[aria-busy=false]").wait_for()
    page.evaluate(STOPWATCH)
    taken = []
    for _ in range(presses):
        page.wait_for_timeout(1000 * pause)
        page.keyboard.press(key or ("n" if page.get_by_text("0 in tile", exact=True).count() else "Enter"))
        taken.append(page.evaluate("painted"))
    return taken


def holds_labels(project: ProjectApi, count: int) -> bool:
    return len(project.every("/labels")) == count


def measure(folder: Path) -> Iterator[Figure]:
    with Embedded(folder) as server, sync_playwright() as playwright:
        objects = airfields(server.admin, folder, PRESSES + SPARE_TILES)
        change = towns(server.admin, folder, PRESSES + GRID_PAGE * PAGES + 2 * GRID_PAGE)
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
        page.request.post("/api/v1/session", data={"name": server.admin.name, "password": PASSWORD})
        runs = {
            "objects, 512 px, with proposals": (objects, "a", None, PRESSES, PAUSE),
            "change, 64 px, side by side": (change, "b", "u", PRESSES, PAUSE),
            f"change, a page of {GRID_PAGE}": (change, "g", "Enter", PAGES, 3 * PAUSE),
        }
        for title, (project, mode, key, presses, pause) in runs.items():
            earlier = len(project.every("/labels"))
            taken = times(page, project, mode=mode, key=key, presses=presses, pause=pause)
            expected = earlier + presses * (GRID_PAGE if mode == "g" else 1)
            eventually(partial(holds_labels, project, expected), seconds=10)
            median, p95 = np.percentile(taken, [50, 95]) / 1000
            figure = within(f"key press to next tile, p95 of {presses}: {title}", p95, limit=LONGEST_P95)
            yield replace(figure, beside=f"median: {duration(median)}")
