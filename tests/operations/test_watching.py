"""Doctor, readiness, metrics and logs."""

import json
import re
from datetime import timedelta

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.deployments import TILEWISE, Deployment
from tests.support.servers import postgres_server
from tests.support.waiting import eventually
from tilewise.jobs import queueing
from tilewise.operations import metrics
from tilewise.projects import lifecycle
from tilewise.projects.schemas import ProjectIn
from tilewise.schema import migrate
from tilewise.service import Service
from tilewise.settings import Settings

TOKEN = "a token only for scraping"


class ApiAlone(Deployment):
    def commands(self):
        return {"api": [TILEWISE, "api", "--port", str(self.port), "--processes", "2"]}


def scrape(server, token):
    return httpx.get(f"{server.url}/metrics", headers={"Authorization": f"Bearer {token}"})


def test_api_processes_migrate_count_together_log_json_and_say_when_the_database_is_gone(tmp_path):
    with postgres_server() as postgres:
        settings = {"database_url": postgres.new_database(), "log_format": "json", "metrics_token": TOKEN}
        server = ApiAlone(tmp_path, **settings)
        try:
            server.start()
            project = server.admin.new_project(name="Secret harbour", total=77)
            headers = {"Authorization": f"Bearer {project.token}"}
            address = f"{server.url}/api/v1/projects/{project.id}/scenes?name=harbour"
            answers = [httpx.get(address, headers=headers) for _ in range(12)]
            refused = [
                scrape(server, token).status_code for token in ("guess", server.admin.new_user().token)
            ]
            text = scrape(server, TOKEN).text
        except BaseException:
            server.stop()
            raise
    try:
        eventually(lambda: httpx.get(f"{server.url}/readyz").status_code == 503)
        assert httpx.get(f"{server.url}/healthz").is_success
    finally:
        server.stop()

    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert refused == [401, 401]
    assert samples["tilewise_budget", str(project.id)] == 77
    assert samples["tilewise_request_seconds_count", "list_scenes", "200"] == 12
    lines = [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    (line,) = [one for one in lines if one.get("request_id") == answers[0].headers["x-request-id"]]
    assert (line["operation"], line["status"], line["level"]) == ("list_scenes", 200, "INFO")
    assert "harbour" not in text + server.log
    assert project.token not in server.log


def test_a_job_that_runs_again_has_waited_only_since_then(tmp_path):
    service = Service(Settings(data=tmp_path))
    migrate(service.database)
    with service.database.writing() as db:
        project = lifecycle.create(db, request=ProjectIn(name="Towns", kind="change"))
        job = queueing.enqueue(db, project_id=project.id, kind="collect", subject="", arguments={})
        job.created_at -= timedelta(days=30)
        queueing.finish(job, "failed")
        queueing.retry(db, job=job)
        (waited,) = re.findall(r'oldest_job_seconds{queue="data"} (.*)', metrics.scrape(db).decode())

    assert 0 < float(waited) < timedelta(days=1).total_seconds()


@pytest.mark.parametrize("deployment", ["team"], indirect=True)
def test_the_doctor_finds_a_running_service_well(deployment, tilewise):
    eventually(
        lambda: not re.search(r"^tilewise_workers.* 0", scrape(deployment, deployment.admin.token).text, re.M)
    )
    found = tilewise("doctor", **deployment.environment)

    assert [line.split()[0] for line in found.splitlines() if "Warning" not in line][-9:] == ["ok"] * 9


def test_the_doctor_names_each_thing_that_is_wrong(tilewise, tmp_path):
    tilewise("migrate", "--data", "data")
    wrong = {"TILEWISE_WEIGHTS": str(tmp_path), "TILEWISE_DEVICE": "cuda:9"}
    found = tilewise("doctor", "--data", "data", status=1, **wrong).splitlines()

    failed = [line[8:29].strip() for line in found if line.startswith("FAILED")]
    assert failed == ["data workers", "model workers", "interactive workers", "GPU", "weights"]
