"""The audit log."""

import inspect
import json
from typing import get_args

import pytest

from tests.support.api import PASSWORD
from tilewise.api.app import _RESOURCES, bare_app
from tilewise.audit.terms import Action

EXEMPT = {
    *("create_session", "end_session"),
    # These change nothing that lasts.
    *("lease_tiles", "renew_lease", "release_leases", "lease_reviews", "release_reviews"),
    *("plan_scenes", "estimate_scenes", "outline_object", "warm_outliner"),
    *("request_predictions", "request_report"),
    # What uses an upload is recorded.
    "upload",
    # Pictures for the pages, and the service's own figures.
    *("get_image", "get_crop", "get_metrics"),
}


def test_every_route_that_changes_or_hands_out_a_file_is_audited_or_exempt():
    watched = {
        operation["operationId"]
        for methods in bare_app().openapi()["paths"].values()
        for method, operation in methods.items()
        if method != "get" or "application/json" not in operation["responses"]["200"].get("content", {})
    }
    assert watched - EXEMPT == set(get_args(Action))

    endpoints = {route.name: route.endpoint for resource in _RESOURCES for route in resource.router.routes}
    silent = {name for name in get_args(Action) if f'"{name}"' not in inspect.getsource(endpoints[name])}
    assert silent == {
        "submit_label",
        "submit_review",
    }  # recorded further in, once however often they are sent


def told(entries):
    return [
        (one["user_name"], one["action"], one["subject"], one["old"], one["new"]) for one in entries[::-1]
    ]


def test_changes_are_recorded_with_old_and_new_values_and_refusals_are_not(new_team):
    t = new_team()
    start = len(t.admin.every("/audit"))
    t.admin.set_budget(0, 50)
    t.admin.set_budget(0, 50)
    t.admin.call("PATCH", "", {"guide": "Ignore shadows.", "strategy": "auto"})
    t.admin.call("PUT", "/schedule", {"cron": "0 2 * * *"})
    t.admin.refusal(409, "DELETE", "")
    t.admin.post("/members", {"name": "B", "role": "admin"})
    t.a.label(t.tiles[0], "changed")
    t.r.label(t.view(t.tiles[0])["tile"], "unchanged")
    t.b.call("PATCH", f"/scenes/{t.tiles[0]['scene_id']}", {"role": "archived"})

    correction = {"answer": "changed", "revision": 1}, {"answer": "unchanged", "revision": 2}
    assert told(t.b.every("/audit"))[start:] == [
        ("=admin", "set_budget", "", {"batch": 100}, {"batch": 50}),
        ("=admin", "change_project", "", {"guide": ""}, {"guide": "Ignore shadows."}),
        (
            "=admin",
            "set_schedule",
            "",
            {"cron": None, "timezone": None},
            {"cron": "0 2 * * *", "timezone": "UTC"},
        ),
        ("=admin", "set_member", "b", {"role": "analyst"}, {"role": "admin"}),
        ("r", "submit_label", f"tile {t.tiles[0]['id']}", *correction),
        ("b", "move_scene", "pool.tif", {"role": "pool"}, {"role": "archived"}),
    ]


def test_exports_and_downloads_are_recorded(here, new_team):
    t = new_team()
    t.a.label(t.tiles[0], "changed")
    t.r.get("/labels.geojson")
    here.export(t.r, "csv")

    actions = [entry["action"] for entry in t.admin.every("/audit", user="R")]
    assert actions == ["download_job_file", "export_labels", "export_geojson"]
    assert t.admin.every("/audit", until="2020-01-01T00:00:00Z") == []


def test_the_log_outlives_a_project_and_holds_no_secret(here):
    project, user = here.admin.new_project(), here.admin.new_user()
    name = project.get()["name"]
    project.call("DELETE", "")
    here.admin.call("PUT", f"/users/{user.get('/session')['id']}/password", {"password": "another long one"})

    entries = here.admin.every("/audit")
    assert [one["action"] for one in entries if one["project_name"] == name] == [
        "delete_project",
        "create_project",
    ]
    assert [one["action"] for one in entries if one["subject"] == user.name] == [
        "set_password",
        "create_user",
    ]
    assert not any(
        secret in json.dumps(entries) for secret in (PASSWORD, "another long", user.token, "argon2")
    )


@pytest.mark.parametrize(
    "query",
    [
        {"user": " "},
        {"user": "\0"},
        {"since": "0001-01-01T00:00:00+23:00"},
        {"until": "2027-01-01"},
        {"action": "x"},
    ],
)
def test_a_filter_that_makes_no_sense_is_refused_by_name(here, query):
    assert here.admin.refusal(422, "GET", "/audit", params=query).startswith(*query)
