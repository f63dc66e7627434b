"""Getting in: the set-up link, sign-in, users and tokens."""

from playwright.sync_api import expect

from tests.browser.console.driving import change, confirm, enter, forgive, open_dialog, press, row
from tests.support.api import PASSWORD, Api
from tests.support.deployments import Embedded


def choose_from_menu(page, user_name, item):
    press(page.get_by_role("banner"), user_name)
    page.get_by_role("menuitem", name=item).click()


def sign_in(page, name, password=PASSWORD):
    enter(page, {"Name": name, "Password": password})
    page.keyboard.press("Enter")


def test_the_link_creates_the_admin_once(open_page, serious_violations, tmp_path):
    with Embedded(tmp_path) as fresh:
        page = open_page("/", base_url=fresh.url)
        expect(page.get_by_text("There are no users yet")).to_be_visible()

        page.goto(fresh.setup_link())
        expect(page.get_by_role("heading", name="Welcome")).to_be_visible()
        assert serious_violations(page) == []
        sign_in(page, "Ada")
        expect(page.get_by_role("link", name="New project")).to_be_visible()
        assert page.url == f"{fresh.url}/"
        assert page.request.get("/api/v1/session").json().items() >= {"name": "Ada", "is_admin": True}.items()

        choose_from_menu(page, "Ada", "Sign out")
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.goto(fresh.setup_link())
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.close()


def test_signing_in_leads_to_the_page_that_was_asked_for(open_page, admin, console_errors):
    project = admin.new_project()
    page = open_page(f"/projects/{project.id}/jobs")

    sign_in(page, admin.name, "not the password")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    sign_in(page, admin.name)
    expect(page.get_by_text("There have been no jobs yet.")).to_be_visible()

    page.context.clear_cookies()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    forgive(console_errors, 401)


def test_an_admin_adds_a_user_and_sets_their_password(open_page, admin):
    page = open_page("/", admin)
    choose_from_menu(page, admin.name, "Users")

    dialog = open_dialog(page, "Add user", {"Name": "Grace", "Password": "the first one"})
    dialog.get_by_label("Admin of everything").check()
    confirm(dialog)
    expect(dialog).to_be_hidden()
    change(page, "Set password", {"Password": " the second "}, within=row(page, "Grace"))

    grace = Api(admin.url).post("/session", {"name": "Grace", "password": " the second "})
    assert grace["is_admin"]


def test_a_token_works_until_it_is_revoked(open_page, colleague):
    page = open_page("/tokens", colleague)
    dialog = open_dialog(page, "New token", {"Name": "nightly"})
    confirm(dialog)
    script = Api(colleague.url, token=dialog.get_by_label("Token", exact=True).input_value())
    press(dialog, "Done")
    expect(dialog).to_be_hidden()
    assert script.get("/session")["name"] == colleague.name

    change(page, "Revoke", within=row(page, "nightly"))
    assert script.get("/session") is None


def test_the_api_reference_runs_requests_and_loads_nothing_from_elsewhere(open_page, admin):
    page = open_page("/docs", admin)
    page.get_by_role("button", name="List Users").first.click()
    press(page, "Try it out")
    press(page, "Execute")

    expect(page.locator(".live-responses-table")).to_contain_text('"is_admin": true')
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert {address.startswith(admin.url) for address in loaded} == {True}
