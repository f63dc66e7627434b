"""The command, the server's start, the pages in Chromium, and the map of a 12,000 px scene.

A cold page has an empty browser cache. A move of the map lasts from its key until the last block has arrived.
"""

import statistics
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.commands import WithoutModels, run
from benchmarks.figures import Figure, within
from benchmarks.large_scenes import repeated_airfield
from benchmarks.measuring import median_seconds, seconds_of
from tests.support.api import PASSWORD
from tests.support.deployments import TILEWISE, Embedded
from tests.support.servers import program

MOST_BYTES = 500_000
MOVES = {"zoom in": [["+", "+"]] * 3, "pan by a screen": [["ArrowRight"] * 10, ["ArrowDown"] * 7] * 2}

PAINTED = "document.querySelector('main[aria-busy=false]')"
BYTES_WAITED_FOR = """() => performance.getEntriesByType("resource")
  .filter(({ name }) => !name.includes(".png") && !name.includes(".woff2"))
  .reduce((sum, { transferSize }) => sum + transferSize, 0)"""
STOPWATCH = """() => {
  performance.clearResourceTimings();
  addEventListener("keydown", ({ timeStamp }) => (window.pressed = timeStamp), { capture: true, once: true });
}"""
UNTIL_QUIET = """async () => {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())));
  const blocks = () => performance.getEntriesByType("resource").filter(({ name }) => name.includes(".png"));
  let last = await frame();
  while ((await frame()) < last + 1000) last = Math.max(last, ...blocks().map((block) => block.responseEnd));
  return [(last - window.pressed) / 1000, blocks().length];
}"""


def serving(folder: Path) -> Iterator[Figure]:
    folder.mkdir()
    for what in ("`tilewise serve` until ready, the first time", "and again"):
        server = Embedded(folder)
        try:
            seconds = seconds_of(server.start)
        finally:
            server.stop()
        yield within(what, seconds, limit=5)


def new_page(browser: Browser, server: WithoutModels) -> Page:
    page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
    page.request.post("/api/v1/session", data={"name": server.admin.name, "password": PASSWORD})
    return page


def says(text: str) -> str:
    return f"document.body?.textContent.includes({text!r})"


def load(page: Page, path: str, shown: str) -> float:
    """Until the script `shown` is true."""
    page.goto("about:blank")
    page.goto(path, wait_until="commit")
    return float(page.wait_for_function(f"() => {shown} && performance.now() / 1000").json_value())


def loading(open_page: Callable[[], Page], what: str, path: str, shown: str) -> Iterator[Figure]:
    cold, cached = [], []
    for _ in range(3):
        page = open_page()
        cold.append(load(page, path, shown))
        size = page.evaluate(BYTES_WAITED_FOR)
        cached.append(load(page, path, shown))
        page.close()
    yield within(f"{what}, cold", statistics.median(cold), limit=1)
    yield within(f"{what}, cached", statistics.median(cached), limit=0.5)
    limit = f"≤ {MOST_BYTES / 1000:.0f} kB"
    yield Figure(
        f"{what}, its scripts, styles and data",
        f"{size / 1000:,.0f} kB",
        target=limit,
        met=size <= MOST_BYTES,
    )


def moving(page: Page, path: str) -> Iterator[Figure]:
    for cache, limit in (("cold", 0.5), ("cached", 0.25)):
        load(page, path, PAINTED)
        for what, moves in MOVES.items():
            taken = []
            for keys in moves:
                page.evaluate(STOPWATCH)
                for key in keys:
                    page.keyboard.press(key)
                seconds, blocks = page.evaluate(UNTIL_QUIET)
                assert blocks, f"To {what} asked for no block."
                taken.append(seconds)
            yield within(f"{what}, {cache}", statistics.median(taken), limit=limit)


def measure(folder: Path) -> Iterator[Figure]:
    asking_for_help = partial(subprocess.run, [TILEWISE, "--help"], check=True, capture_output=True)
    yield within("`tilewise --help`", median_seconds(asking_for_help), limit=1)
    yield from serving(folder / "served")
    with WithoutModels(folder) as server, sync_playwright() as playwright:
        project = server.admin.new_project("objects", total=0)
        scene = project.add_scene(repeated_airfield(folder / "large.tif", 12_000))
        project.settled()
        yield within("`tilewise status`", median_seconds(lambda: run(server, "status", project.id)), limit=1)

        open_page = partial(new_page, playwright.chromium.launch(executable_path=program("chromium")), server)
        home, tile = f"/projects/{project.id}", project.every("/tiles")[300]
        scene_map = f"{home}/label/scenes/{scene['id']}"
        yield from loading(open_page, "the list of projects", "/", says(project.get()["name"]))
        yield from loading(open_page, "a project's overview", home, says("large.tif"))
        yield from loading(open_page, "a tile", f"{home}/label/tiles/{tile['id']}", PAINTED)
        yield from loading(open_page, "a scene's map", scene_map, PAINTED)
        yield from moving(open_page(), scene_map)
