"""Users' text stays text in pages, headers, archives and spreadsheets, and other sites get nothing."""

import csv
import io
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import get_args
from uuid import uuid4
from zipfile import ZipFile, is_zipfile

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.raster.samples import utm
from tests.security.furnishing import TRIANGLE
from tests.support.api import PASSWORD, drawing
from tests.support.imagery import raster
from tests.support.servers import program
from tilewise.exports.terms import Format

pytestmark = pytest.mark.parametrize("site", ["sqlite"], indirect=True)

MARKUP = "<img id=injected src=x onerror=alert(1)>"
HOSTILE = f'=1+1";é {MARKUP}'


@pytest.fixture(scope="module")
def project(site):
    """All that can be named in it is hostile."""
    site.cancel_waiting_jobs()
    names = {
        "name": f"{HOSTILE}/../{uuid4().hex}",
        "classes": [HOSTILE],
        "guide": f"[a](javascript:a) {MARKUP}",
    }
    made = site.admin.new_project("objects", tile_size=64, total=0, **names)
    made.add_scene(raster(site.folder, **utm()), name=f"{HOSTILE}/../../a", site=HOSTILE)
    made.post("/areas", {"name": HOSTILE, "kind": "exclusion", "outline": TRIANGLE})
    made.post("/folders", {"path": HOSTILE})
    site.admin.post("/tokens", {"name": HOSTILE})
    site.work(["data"])
    labeller = made.member(site.admin.new_user(f"{HOSTILE} {uuid4().hex}"))
    labeller.label(made.every("/tiles")[0], "outlined", edits=[drawing(5, 5, 20, 20, class_name=HOSTILE)])
    return made


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def signed_in(browser, site):
    contexts = []

    def open_page(name="admin", **options):
        contexts.append(context := browser.new_context(base_url=site.url, **options))
        assert context.request.post("/api/v1/session", data={"name": name, "password": PASSWORD}).ok
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def other_site():
    """On another port of the same host, where the browser does send a SameSite cookie."""

    class Blank(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<body>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Blank) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def shows(page, picture):
    load = "src => Object.assign(new Image(), {src}).decode().then(() => true, () => false)"
    return page.evaluate(load, picture)


@pytest.mark.parametrize("form", get_args(Format))
def test_an_export_has_a_plain_header_plain_paths_and_no_formula(site, project, form):
    job = project.post("/exports", {"format": form})
    site.work(["data"])
    answer = project.raw("GET", f"/jobs/{job['id']}/file")
    assert re.fullmatch(r"attachment; filename\*=utf-8''[\w.%-]+", answer.headers["content-disposition"])
    assert answer.headers["content-type"] == "application/octet-stream"

    sheets = [answer.content] if form == "csv" else []
    if is_zipfile(io.BytesIO(answer.content)):
        archive = ZipFile(io.BytesIO(answer.content))
        assert [name for name in archive.namelist() if re.search(r'^/|(^|/)\.\./|[<>"\\]', name)] == []
        sheets = [archive.read(name) for name in archive.namelist() if name.endswith(".csv")]
    for sheet in sheets:
        cells = [cell for row in csv.reader(io.StringIO(sheet.decode("utf-8-sig"))) for cell in row]
        assert any(HOSTILE in cell for cell in cells)
        assert [cell for cell in cells if cell.startswith("=")] == []


def test_markup_in_names_files_and_errors_shows_as_text_even_with_no_policy(site, project, signed_in):
    page, here = signed_in(bypass_csp=True), f"/projects/{project.id}"

    def shown_as_text():
        expect(page.get_by_role("main").get_by_text(MARKUP).first).to_be_attached(timeout=60_000)
        assert page.locator("#injected, [href^=javascript]").count() == 0

    def choose(name, content):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose files").click()
        chooser.value.set_files({"name": name, "mimeType": "text/html", "buffer": content.encode()})

    for path in ("/tokens", f"{here}/areas", f"{here}/jobs", f"{here}/labels", f"{here}/scenes/add"):
        page.goto(path)
        shown_as_text()
    choose(f"{MARKUP}.tif", MARKUP)
    expect(page.get_by_text(f"{MARKUP}.tif is not a raster")).to_be_visible(timeout=60_000)
    shown_as_text()

    page.goto(f"{here}/labels/import")
    feature = {"type": "Feature", "properties": {"class": f"other {MARKUP}"}}
    with page.expect_response(f"**{here}/imports"):
        choose(
            f"{MARKUP}.geojson",
            json.dumps(feature | {"geometry": {"type": "MultiPolygon", "coordinates": TRIANGLE}}),
        )
    site.work(["data"])
    expect(page.get_by_text(f"other {MARKUP}").first).to_be_visible(timeout=60_000)
    shown_as_text()


def test_markup_in_a_reviewers_comment_shows_as_text_even_with_no_policy(project, signed_in):
    analyst, tile = project.member(), project.every("/tiles")[-1]
    analyst.label(tile, "outlined")
    verdict = {"tile_id": tile["id"], "based_on": 1, "verdict": "sent_back", "comment": f"Redo {MARKUP}"}
    project.post("/reviews", verdict | {"id": str(uuid4())})

    for name, path in ((analyst.name, "label"), ("admin", "audit")):
        page = signed_in(name, bypass_csp=True)
        page.goto(f"/projects/{project.id}/{path}")
        expect(page.get_by_text(f"Redo {MARKUP}").first).to_be_attached(timeout=60_000)
        assert page.locator("#injected").count() == 0


def test_markup_that_did_reach_a_page_would_not_run(signed_in):
    page = signed_in()
    page.goto("/")
    inject = """markup => new Promise(end => {
        window.alert = () => end("ran");
        addEventListener("securitypolicyviolation", event => end(event.effectiveDirective));
        document.body.insertAdjacentHTML("beforeend", markup);
    })"""
    assert page.evaluate(inject, MARKUP) == "script-src-attr"


def test_another_site_can_neither_change_read_nor_frame_anything(site, project, signed_in, other_site):
    page, api = signed_in(), f"{site.url}/api/v1/projects/{project.id}"
    picture = site.url + project.every("/scenes")[0]["thumbnail"]
    page.goto("/docs")
    assert shows(page, picture)
    page.goto(other_site)
    before = site.rows()

    assert not shows(page, picture)
    assert (
        page.evaluate("url => fetch(url, {credentials: 'include'}).then(() => 'read', () => 'no')", api)
        == "no"
    )
    with page.expect_event("requestfailed") as framing:
        page.set_content(
            f'<iframe src="{site.url}"></iframe><form method=post action="{api}/trainings"><button>'
        )
    assert "BLOCKED" in framing.value.failure
    with page.expect_response(f"{api}/trainings") as posted:
        page.get_by_role("button").click()
    assert "tilewise_session" in posted.value.request.all_headers()["cookie"]
    assert posted.value.status == 403
    assert site.rows() == before


def test_imagery_that_the_browser_kept_is_not_shown_after_signing_out(project, signed_in):
    page, picture = signed_in(), project.every("/scenes")[0]["thumbnail"]
    page.goto("/docs")
    assert shows(page, picture)
    page.request.delete("/api/v1/session")
    assert page.context.new_page().goto(picture).status == 401
