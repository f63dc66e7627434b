"""`tilewise serve`, from the first start to a restart."""

import signal

import psutil

from tests.support.deployments import Embedded
from tests.support.waiting import eventually


def test_the_demo_is_ready_at_its_link_ctrl_c_stops_all_and_a_restart_finds_all(tmp_path, tilewise):
    with Embedded(tmp_path, "--demo") as server:
        projects = server.admin.get("/projects")
        assert [(project["kind"], project["synthetic"]) for project in projects] == [
            ("objects", True),
            ("change", True),
        ]
        airfields, towns = (server.admin.project(project["id"]) for project in projects)
        for project in (airfields, towns):
            assert project.get("/status")["budget"]["evaluation"] > 0
            assert project.lease()[0]["scene"]["lonlat"]
        label = towns.label(towns.leased_tiles()[0], "changed")
        scenes = airfields.every("/scenes")
        assert "Another Tilewise" in tilewise("serve", "--data", tmp_path / "data", "--port", 0, status=1)
        assert "Try --port" in tilewise(
            "serve", "--data", tmp_path / "other", "--port", server.port, status=1
        )

        main = server.processes["serve"]
        workers = main.children()
        assert {connection.laddr.ip for connection in main.net_connections()} == {"127.0.0.1"}
        main.send_signal(signal.SIGINT)
        assert main.wait(60) == 0
        assert len(workers) == 3
        assert not any(worker.is_running() for worker in workers)

        server.start()
        eventually(lambda: f"Open {server.url}" in server.log)
        assert server.admin.get("/projects") == projects
        assert airfields.every("/scenes") == scenes
        assert towns.every("/labels", tile_id=label["tile_id"]) == [label]
        assert "Traceback" not in server.log


def test_workers_end_even_when_the_server_is_killed(tmp_path):
    with Embedded(tmp_path) as server:
        workers = [server.worker(queue) for queue in ("data", "model", "interactive")]
        server.processes["serve"].kill()

        def is_gone(worker):
            try:
                return worker.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        assert eventually(lambda: all(map(is_gone, workers)))


def test_a_wrong_setting_is_named_without_its_secret(tilewise):
    printed = tilewise("migrate", status=1, TILEWISE_DATABASE_URL="mysql://user:hunter2@127.0.0.1/db")
    assert "database_url" in printed
    assert "hunter2" not in printed
