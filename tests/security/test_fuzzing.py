"""No request gets a 500, or breaks the job that it starts. Each begins as one that succeeds, on real rows."""

import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from sqlalchemy import delete, select

from tests.security.calls import (
    CALLS,
    DOCUMENT,
    OPERATIONS,
    field_name,
    fields_of,
    id_fields,
    request_for,
    send,
)
from tests.security.furnishing import Furnished
from tests.support.imagery import raster
from tilewise.accounts.tables import SignInAttempt
from tilewise.jobs.tables import Job

SCHEMA = schemathesis.openapi.from_dict(DOCUMENT)
WITH_FIELDS = sorted(filter(fields_of, OPERATIONS), key=lambda name: name == "add_scene")
"""Scenes come last: hundreds of them would slow every change of an area or of held-out ground."""
AWKWARD = {
    "string": ["a\x00", "a\ud800", "' OR 1=1; --%_\\", "İß" * 100],
    "date-time": ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"],
    "integer": [2**31 - 1, 2**63, -(2**63)],
    "number": [1e308, 5e-324, float("nan")],
}


@pytest.fixture(scope="module")
def projects(site):
    return {kind: Furnished(site, kind) for kind in ("change", "objects")}


@pytest.fixture(autouse=True)
def no_job_breaks(site, projects):
    yield
    site.work(["data"])
    with site.service.database.writing() as db:
        db.execute(delete(SignInAttempt))
        broken = db.scalars(select(Job).where(Job.error.contains("unexpectedly"))).all()
        found = [(job.kind, job.arguments, job.error) for job in broken]
        for job in broken:
            job.state, job.error = "cancelled", None
    assert found == []


def with_value(request, place, value):
    if not place:
        return value
    step, *rest = place
    if step == 0:
        first, *others = request if isinstance(request, list) and request else [None]
        return [with_value(first, rest, value), *others]
    request = request if isinstance(request, dict) else {}
    return request | {step: with_value(request.get(step), rest, value)}


def awkward_values(place, schema):
    if "enum" in schema or field_name(place) in ("wait", "user_id", "project_id"):
        return []
    values = AWKWARD.get(schema.get("format", schema.get("type")), [])
    if "maximum" in schema and schema["type"] == "integer":
        return [int(schema["maximum"])]
    return [value for value in values if place[0] == "body" or "\ud800" not in str(value)]  # not in a URL


@pytest.mark.parametrize("name", WITH_FIELDS)
def test_each_field_takes_or_refuses_awkward_values(site, projects, name):
    for place, schema in fields_of(name):
        for value in awkward_values(place, schema):
            request = with_value(request_for(name, projects[CALLS[name].kind]), place, value)
            assert send(site.admin, name, request).status_code < 500, f"{place} {value!r} {site.log[-3000:]}"


@pytest.mark.parametrize("examples", [5, pytest.param(200, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", WITH_FIELDS)
def test_schemathesis_finds_no_server_error(site, projects, name, examples):
    operation = SCHEMA.find_operation_by_id(name)
    modes = [GenerationMode.POSITIVE] * 2 + [GenerationMode.NEGATIVE]
    # Only change has a model and a queue. With no interactive worker, a prompt on objects is a 503.
    only_change = name == "outline_object" or re.search(r"model|lease|round", str(CALLS[name].template(name)))
    kinds = ["change"] if only_change else [CALLS[name].kind, *projects]

    if any(field_name(place) == "password" for place, _ in fields_of(name)):
        examples //= 4  # hashing is slow on purpose

    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of([operation.as_strategy(mode) for mode in modes]), st.sampled_from(kinds), st.randoms())
    def check(case, kind, random):
        good = request_for(name, projects[kind])

        def mixed(made, working):
            if not (isinstance(made, dict) and isinstance(working, dict)):
                return made
            kept = [key for key in working if random.random() < (0.9 if key in id_fields(name) else 0.5)]
            return made | {key: working[key] for key in kept}

        # Other tests' users and projects are left alone.
        own = {
            key: value for key, value in good["path"].items() if key in ("project_id", "user_id", "token_id")
        }
        case.path_parameters = mixed(case.path_parameters or {}, good["path"]) | own
        case.query, case.body = mixed(case.query or {}, good["query"]), mixed(case.body, good["body"])
        case.query.pop("wait", None)
        case.headers, case.cookies = {}, {}
        answer = case.call(site.url, headers={"Authorization": f"Bearer {site.admin.token}"})
        assert answer.status_code < 500, site.log[-3000:]

    check()


def test_text_in_a_filter_is_only_text_to_match(site, projects):
    project = projects["objects"].api
    project.add_scene(raster(site.folder), name="100%_\\'")

    def scenes(text):
        return [scene["name"] for scene in project.every("/scenes", name=text)]

    assert [scenes(text) for text in ("%", "_\\", "'")] == [["100%_\\'"]] * 3
    assert [scenes(text) for text in ("1%0", "1_0", "' OR ''='", ".*")] == [[]] * 4
    assert project.every("/gallery", class_name="aircraft' OR ''='") == []
    # No parameter reaches a column that the route does not name.
    probes = {"user__password_hash__startswith": "x", "password_hash": "x", "project_id": 1, "order_by": "1"}
    for path in ("/gallery", "/labels", "/tiles", "/scenes", "/jobs"):
        assert project.get(path, **probes) == project.get(path)
