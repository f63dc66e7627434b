"""Every operation in the OpenAPI document, against every kind of caller and every other project's id."""

from itertools import count

import pytest

from tests.security.calls import CALLS, OPERATIONS, RANKS, filled, id_fields, request_for, send, unique
from tests.security.furnishing import ROLES, Furnished
from tests.support.api import PASSWORD
from tests.support.imagery import raster

pytestmark = pytest.mark.parametrize("site", ["sqlite"], indirect=True)

NOTHING = [{"items": [], "next": None}, {"held": False}]
"""How a filter, and a renewal, answer for an id that matches nothing."""
NOT_A_PROJECTS = {"project_id", "user_id", "token_id"}
IN_A_DATE = {"pan", "sidecars", "keep"}


@pytest.fixture(scope="module")
def projects(site):
    return {kind: Furnished(site, kind) for kind in ("change", "objects")}


@pytest.fixture(scope="module")
def elsewhere(site):
    return Furnished(site, "change")


@pytest.fixture(scope="module")
def callers(site, projects, elsewhere):
    """Each with the rank that they have in `projects`."""
    stranger, disabled = site.people[3:5]
    elsewhere.api.member(stranger, "admin")
    for project in projects.values():
        member = project.api.post("/members", {"name": disabled.name, "role": "admin"})
    site.admin.call("PATCH", f"/users/{member['user_id']}", {"disabled": True})
    members = {role: (user, role) for user, role in zip(site.people, ROLES, strict=False)}
    return {
        "no one": (site.admin.anonymous(), "anyone"),
        "a disabled admin": (disabled, "anyone"),
        "another project's admin": (stranger, "user"),
        **members,
        "site admin": (site.admin, "site admin"),
    }


@pytest.fixture(scope="module")
def cookie(site):
    answer = site.admin.anonymous().raw("POST", "/session", {"name": "admin", "password": PASSWORD})
    site.admin.http.cookies.clear()
    return answer.headers["set-cookie"].partition(";")[0]


def good_request(name, projects):
    return request_for(name, projects[CALLS[name].kind])


def ids_in(template, name=None):
    """The name of the field that each id is in, in the order that `filled` meets them."""
    if isinstance(template, dict):
        return [found for key, value in template.items() for found in ids_in(value, key)]
    if isinstance(template, list):
        return [found for value in template for found in ids_in(value, name)]
    return [name] if callable(template) and template is not unique else []


@pytest.mark.usefixtures("site")
def test_every_operation_is_listed_with_every_id_that_it_takes():
    assert CALLS.keys() == OPERATIONS.keys(), "Add the new operation to calls.py."
    untried = {
        name: id_fields(name) - NOT_A_PROJECTS - IN_A_DATE - set(ids_in(CALLS[name].template(name)))
        for name in OPERATIONS
    }
    assert {name: fields for name, fields in untried.items() if fields} == {}
    assert id_fields("add_scene") >= IN_A_DATE | {"uploads", "parts"}


@pytest.mark.parametrize("name", OPERATIONS)
def test_those_below_its_rank_are_refused_and_change_nothing_and_the_rest_succeed(
    site, projects, callers, name
):
    call = CALLS[name]
    below = [who for who, (_, rank) in callers.items() if RANKS.index(rank) < RANKS.index(call.least)]
    request, before = good_request(name, projects), site.rows()
    for who in below:
        caller, rank = callers[who]
        hidden = rank == "user" and "project_id" in request["path"]
        expected = 401 if rank == "anyone" or name == "get_metrics" else 404 if hidden else 403
        assert send(caller, name, request).status_code == expected, who
    assert site.rows() == before

    for who in [who for who in callers if who not in below]:
        answer = send(callers[who][0], name, good_request(name, projects))
        assert answer.status_code == call.status if call.status else answer.is_success, (
            f"{who}: {answer.text}"
        )


def places_of_ids():
    for name, call in CALLS.items():
        for place, key in enumerate(ids_in(call.template(name)) if name in OPERATIONS else []):
            if key not in NOT_A_PROJECTS:
                yield pytest.param(name, place, id=f"{name}-{key}-{place}")


@pytest.mark.parametrize(("name", "place"), list(places_of_ids()))
def test_another_projects_id_is_neither_served_nor_changed(site, projects, elsewhere, name, place):
    """The caller is an admin of both, so only the id's project can stop it."""
    own, places = projects[CALLS[name].kind], count()

    def one_from_elsewhere(give):
        return give(elsewhere if give is not unique and next(places) == place else own)

    request = filled(CALLS[name].template(name), one_from_elsewhere)
    before = site.rows(elsewhere.project())
    answer = send(site.admin, name, request)

    assert answer.status_code == 404 or answer.json() in NOTHING, answer.text
    assert site.rows(elsewhere.project()) == before


def test_another_projects_upload_cannot_join_a_date(site, projects, elsewhere):
    own = projects["objects"]
    for part in ("pan", "sidecars"):
        date = {"parts": [own.raster()], part: [elsewhere.raster()]}
        own.api.refusal(404, "POST", "/scenes", {"uploads": [date]})
        own.api.refusal(404, "POST", "/estimate", {"scenes": [[date]]})
    kept, before = elsewhere.raster(), site.rows(elsewhere.project())
    own.api.post("/scenes", {"uploads": [own.raster()], "keep": [kept]})
    assert site.rows(elsewhere.project()) == before


def test_removing_a_member_leaves_their_other_projects(projects, elsewhere):
    user_id, before = elsewhere.user(), elsewhere.api.get("/members")
    projects["change"].api.call("DELETE", f"/members/{user_id}")
    assert elsewhere.api.get("/members") == before


def test_lists_hold_only_their_own_projects_rows(site, projects, elsewhere):
    for make in (elsewhere.area, elsewhere.import_folder, elsewhere.raster):
        make()
    empty = elsewhere.empty_project()
    lists = [
        name for name in CALLS if name.startswith("list_") and "{project_id}" in OPERATIONS[name]["path"]
    ]
    for name in set(lists) - {"list_members", "list_similar_tiles"}:
        found = send(site.admin, name, {"path": {"project_id": empty}, "query": {}, "body": None}).json()
        items = found if isinstance(found, list) else found.get("items", found.get("folders"))
        assert [item for item in items if item.get("project_id") != empty] == [], name


@pytest.mark.parametrize("name", [name for name in OPERATIONS if OPERATIONS[name]["method"] != "GET"])
def test_another_sites_page_changes_nothing_with_an_admins_cookie(site, projects, cookie, name):
    request, before = good_request(name, projects), site.rows()
    for origin in ("https://elsewhere.example", "null", "http://127.0.0.1", f"{site.url}.elsewhere.example"):
        answer = send(site.admin.anonymous(), name, request, Cookie=cookie, Origin=origin)
        assert (answer.status_code, "another site's page" in answer.text) == (403, True)
    assert site.rows() == before


def test_a_jobs_result_is_whole_only_for_those_who_may_ask_for_such_a_job(site, elsewhere):
    site.cancel_waiting_jobs()
    raster(site.inbox, "unlisted.tif")
    project = elsewhere.api
    jobs = [
        project.post("/folders", {"path": ".", "dry_run": True}),
        project.post("/exports", {"format": "csv"}),
    ]
    site.work(["data"])

    def keys_seen_by(user):
        seen = [user.project(project.id).get(f"/jobs/{job['id']}") for job in jobs]
        assert [job for job in seen if job not in user.project(project.id).every("/jobs")] == []
        return {key for job in seen for key in job["result"]} & {"summary", "file", "plan"}

    analyst, reviewer, admin = map(keys_seen_by, site.people[:3])
    assert (analyst, reviewer, admin) == ({"summary"}, {"summary", "file"}, {"summary", "file", "plan"})


def test_nothing_that_an_analyst_or_a_reviewer_reads_has_a_server_path(site, projects):
    site.cancel_waiting_jobs()
    own = projects["change"]
    for broken in (
        own.api.post("/folders", {"path": "absent", "dry_run": True}),
        own.api.import_labels(site.folder / "log"),
    ):
        site.work(["data"])
        assert own.api.get(f"/jobs/{broken['id']}")["error"]
    for name, call in CALLS.items():
        if OPERATIONS[name]["method"] == "GET" and call.least in ("analyst", "reviewer"):
            assert (
                bytes(site.folder) not in send(site.people[1], name, good_request(name, projects)).content
            ), name
