"""A site with no internet."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.api import PASSWORD
from tests.support.deployments import TILEWISE, Embedded
from tests.support.imagery import TILE, add_pair, raster
from tests.support.servers import program
from tests.support.waiting import eventually

ONLY_LOOPBACK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def test_the_loop_and_the_pages_run_with_no_network_beyond_loopback(tmp_path):
    if sys.platform != "linux" or subprocess.run([*ONLY_LOOPBACK, "true"]).returncode:
        pytest.skip("This machine cannot make a network namespace.")
    subprocess.run([TILEWISE, "weights", tmp_path / "weights"], check=True)
    site = [sys.executable, "-m", "tests.operations.test_offline", tmp_path]

    subprocess.run([*ONLY_LOOPBACK, *site], env=os.environ | {"HF_HOME": str(tmp_path / "empty")}, check=True)


def work_offline(folder):
    with Embedded(folder, weights=folder / "weights") as server, sync_playwright() as playwright:
        town = server.admin.new_project(tile_size=TILE, batch=2)
        add_pair(town, folder)
        field = server.admin.new_project("objects", tile_size=64)
        scene = field.add_scene(raster(folder))
        assert [project.settled()["state"] for project in (town, field)] == ["labelling"] * 2

        context = playwright.chromium.launch(executable_path=program("chromium")).new_context(
            base_url=server.url
        )
        context.request.post("/api/v1/session", data={"name": "admin", "password": PASSWORD})
        page, asked = context.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"/projects/{town.id}/label/tiles/{town.every('/tiles')[0]['id']}")
        page.locator("main[aria-busy=false]").wait_for(timeout=90_000)
        eventually(lambda: page.keyboard.press("c") or town.every("/labels"))
        town.label(town.every("/tiles")[-1], "unchanged")
        assert town.settled()["model"]["number"] == 1
        for path, text in [(f"/projects/{town.id}/models", "Model 1"), ("/docs", "/api/v1/session")]:
            page.goto(path)
            expect(page.get_by_text(text).first).to_be_visible(timeout=90_000)

        eventually(
            lambda: field.raw("POST", f"/scenes/{scene['id']}/outline", {"box": [9, 9, 40, 40]}).is_success
        )
        assert [url for url in asked if not url.startswith((server.url, "blob:", "data:"))] == []


if __name__ == "__main__":
    from pathlib import Path

    work_offline(Path(sys.argv[1]))
