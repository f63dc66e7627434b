"""Safe by default: accounts, and what every request must pass."""

import re

import httpx
import pytest

from tests.support.api import PASSWORD


@pytest.fixture
def people(deployment):
    return deployment.people


@pytest.fixture
def browser(deployment):
    with httpx.Client(base_url=f"{deployment.url}/api/v1") as client:
        yield client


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
