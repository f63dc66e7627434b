"""Safe by default: accounts, roles, and what every request must pass."""

import re

import httpx
import pytest

from tests.support.api import PASSWORD

PUBLIC = {"get_setup", "set_up", "create_session", "get_session", "end_session", "health", "readiness"}
ANY_USER = {"create_token", "list_tokens", "revoke_token", "list_projects"}
ANALYSTS = {
    *("get_project", "get_status", "list_rounds", "list_models", "list_jobs", "get_job"),
    *("list_scenes", "get_scene", "get_scene_map", "list_areas", "get_image", "get_crop"),
    *("list_tiles", "get_tile", "list_similar_tiles", "warm_outliner", "outline_object"),
    *("lease_tiles", "renew_lease", "release_leases", "submit_label"),
}
REVIEWERS = {
    *("list_labels", "export_geojson", "list_gallery", "download_job_file"),
    *("export_labels", "predict_scenes", "export_model"),
    *("get_predictions", "request_predictions", "get_report", "request_report"),
}


def admitted(caller, project_id):
    """The operations that let the caller as far as their own checks. A new route is closed until listed."""
    names = set()
    for path, methods in httpx.get(f"{caller.url}/openapi.json").json()["paths"].items():
        address = re.sub(r"{\w+}", "999999", path.replace("{project_id}", str(project_id)))
        for method, operation in methods.items():
            headers = {"Authorization": f"Bearer {caller.token}"} if caller.token else {}
            answer = caller.http.request(method, caller.url + address, json={}, headers=headers)
            assert answer.status_code < 500
            if answer.status_code not in (401, 403) and "that you are a member of" not in answer.text:
                names.add(operation["operationId"])
    return names


@pytest.fixture
def browser(deployment):
    with httpx.Client(base_url=f"{deployment.url}/api/v1") as client:
        yield client


def test_each_role_reaches_its_own_routes_and_no_others(admin, people):
    project, elsewhere = admin.new_project(), admin.new_project()
    analyst, reviewer, stranger = people[:3]
    project.member(analyst)
    project.member(reviewer, "reviewer")
    elsewhere.member(stranger, "admin")

    assert admitted(admin.anonymous(), project.id) == PUBLIC
    assert admitted(stranger, project.id) == PUBLIC | ANY_USER
    assert admitted(analyst, project.id) == PUBLIC | ANY_USER | ANALYSTS
    assert admitted(reviewer, project.id) == PUBLIC | ANY_USER | ANALYSTS | REVIEWERS
    assert admitted(stranger, elsewhere.id).isdisjoint({"create_user", "set_password", "create_project"})


def test_the_setup_link_works_once(deployment, admin):
    again = {"token": deployment.setup_link().partition("#")[2], "name": "second", "password": PASSWORD}
    assert "already been created" in admin.anonymous().refusal(403, "POST", "/setup", again)


def test_a_session_is_a_guarded_cookie_that_signing_out_ends(browser, people):
    cookie = browser.post("/session", json={"name": people[0].name.upper(), "password": PASSWORD})
    assert {"httponly", "samesite=lax"} <= set(cookie.headers["set-cookie"].lower().split("; "))
    assert browser.get("/session").json()["name"] == people[0].name

    browser.delete("/session")
    assert browser.get("/projects", headers={"Cookie": cookie.headers["set-cookie"]}).status_code == 401


def test_another_sites_page_cannot_use_the_cookie(browser, deployment, people):
    browser.post("/session", json={"name": people[0].name, "password": PASSWORD})

    def status_from(origin):
        return browser.post("/tokens", json={"name": "x"}, headers={"Origin": origin}).status_code

    assert [status_from(o) for o in ("https://elsewhere.example", "null", deployment.url)] == [403, 403, 201]


def test_a_revoked_token_and_the_tokens_of_an_old_password_are_useless(admin):
    user = admin.new_user()
    token = user.post("/tokens", {"name": "script"})
    script = user.project(1)
    script.token, script.prefix = token["secret"], ""
    assert "secret" not in user.get("/tokens")["items"][0]
    assert script.get("/projects") == []

    user.call("DELETE", f"/tokens/{token['id']}")
    script.refusal(401, "GET", "/projects")
    admin.call("PUT", f"/users/{user.get('/session')['id']}/password", {"password": "another long one"})
    user.refusal(401, "GET", "/projects")


def test_guessing_a_password_is_throttled(admin, browser):
    guess = {"name": admin.new_user().name, "password": "wrong"}
    statuses = [browser.post("/session", json=guess).status_code for _ in range(9)]

    assert statuses == [401] * 8 + [429]
    assert browser.post("/session", json=guess | {"password": PASSWORD}).status_code == 429


def test_a_short_password_is_refused_without_being_repeated(admin):
    cause = admin.refusal(422, "POST", "/users", {"name": "brief", "password": "hunter2"})
    assert "at least 10" in cause
    assert "hunter2" not in cause


def test_pages_load_nothing_from_another_host(deployment):
    for path in ("/", "/docs", "/projects/1/label"):
        page = httpx.get(deployment.url + path, headers={"Accept": "text/html"})
        assert page.headers["content-security-policy"].startswith("default-src 'self'")
        addresses = re.findall(r'(?:src|href)="([^"]+)"', page.text)
        assert addresses
        assert all(re.match("/[^/]|data:", address) for address in addresses)


def test_a_body_past_the_limit_or_not_json_is_refused(admin):
    json = {"headers": {"Content-Type": "application/json"}}
    assert "limit of" in admin.refusal(413, "POST", "/projects", content=b" " * (8 * 2**20 + 1), **json)
    assert "not JSON" in admin.refusal(422, "POST", "/projects", content=b"{oops", **json)


def test_a_disabled_user_is_locked_out_until_enabled_and_the_last_admin_stays(admin, browser):
    user = admin.new_user()
    address, credentials = f"/users/{user.get('/session')['id']}", {"name": user.name, "password": PASSWORD}
    admin.call("PATCH", address, {"disabled": True})

    user.refusal(401, "GET", "/projects")
    assert "disabled" in browser.post("/session", json=credentials).json()["detail"]
    admin.call("PATCH", address, {"disabled": False})
    assert browser.post("/session", json=credentials).is_success
    assert "only admin" in admin.refusal(
        409, "PATCH", f"/users/{admin.get('/session')['id']}", {"is_admin": False}
    )
