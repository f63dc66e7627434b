from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.api import PASSWORD
from tests.support.deployments import Embedded
from tests.support.servers import program

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
LAPTOP = {"width": 1366, "height": 768}
PATIENCE_MS = 90_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def deployment(tmp_path_factory):
    """The pages are the same on both set-ups, so one is enough."""
    with Embedded(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture(scope="package")
def admin(deployment):
    return deployment.create_admin()


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def console_errors():
    """Fails the test unless it is empty at the end. A test that provokes errors takes them out."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def open_page(browser, deployment, console_errors):
    """Opens a path in a new browser profile, signed in as the user if one is given."""
    contexts = []

    def watch(page):
        page.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
        page.on("pageerror", lambda error: console_errors.append(str(error)))

    def open_at(path, user=None, **options):
        context = browser.new_context(**{"base_url": deployment.url, "viewport": LAPTOP} | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("page", watch)
        if user:
            assert context.request.post("/api/v1/session", data={"name": user.name, "password": PASSWORD}).ok
        page = context.new_page()
        page.goto(path)
        return page

    yield open_at
    for context in contexts:
        context.close()


@pytest.fixture
def serious_violations():
    """What axe finds on a page as it stands."""

    def find(page):
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run()")["violations"]
        return [
            f"{violation['id']}: {node['html']} {node['failureSummary']}"
            for violation in found
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]

    return find
