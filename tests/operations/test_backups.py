"""Backups are whole, and restore into either set-up."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import delete, update

from tests.exports.in_process import InProcess
from tests.review.team import Team, cases, review
from tests.support.api import Api, drawing
from tests.support.deployments import Embedded, ManyHosts
from tests.support.imagery import TILE, add_pair, raster, true_answer
from tilewise import schema
from tilewise.api.app import create_app
from tilewise.errors import ConflictError, InvalidInputError
from tilewise.imagery import uploads
from tilewise.imagery.tables import Upload
from tilewise.models.scans import ScanStore, Weights
from tilewise.operations import backups
from tilewise.projects import lifecycle
from tilewise.projects.schemas import ProjectIn
from tilewise.projects.tables import Project
from tilewise.service import Service
from tilewise.settings import Settings
from tilewise_worker.tasks.worker import Worker


def picture(project):
    (scene,) = project.every("/scenes")
    return project.raw("GET", f"/scenes/{scene['id']}/images/0/0/0/0.png").content


def test_work_moves_from_one_machine_to_many_hosts_on_s3_and_back(tmp_path, postgres, s3, tilewise):
    for name in ("laptop", "team", "again"):
        (tmp_path / name).mkdir()
    with Embedded(tmp_path / "laptop") as laptop:
        field = laptop.admin.new_project("objects", tile_size=64, total=0)
        field.add_scene(raster(tmp_path), role="evaluation")
        town = laptop.admin.new_project(tile_size=TILE, batch=8, total=2000)
        add_pair(town, tmp_path, size=512)
        town.settled()
        field.label(field.every("/tiles")[0], "outlined", edits=[drawing(5, 5, 20, 30)])
        tiles = iter(town.every("/tiles"))
        before = [town.label(tile := next(tiles), true_answer(tile, 64)) for _ in range(8)]
        town.settled()
        with ThreadPoolExecutor() as operator:
            backup = operator.submit(tilewise, "backup", "backup", **laptop.environment)
            while not backup.done() and (tile := next(tiles, None)):
                town.label(tile, "unchanged")
            backup.result()
        given, outlined, shown = town.every("/labels"), field.get("/labels.geojson"), picture(town)

    team = ManyHosts(tmp_path / "team", postgres)
    tilewise("restore", "backup", **team.environment)
    with team:
        admin = Api(team.url, token=laptop.admin.token, explain=lambda: team.log)
        field, town = admin.project(field.id), admin.project(town.id)
        restored = town.every("/labels")
        assert len(before) < len(restored) == town.get("/status")["budget"]["spent"]
        assert restored == given[: len(restored)]
        assert (field.get("/labels.geojson"), picture(town)) == (outlined, shown)

        models = town.settled()["model"] and len(town.every("/models"))
        add_pair(town, tmp_path, "new", seed=1)
        town.settled()
        for tile in town.leased_tiles(8):
            town.label(tile, "changed")
        assert town.settled()["round"]["ranked"]
        assert len(town.every("/models")) > models
        tilewise("backup", "backup", **team.environment)
        given = town.every("/labels")

    tilewise("restore", "backup", "--data", tmp_path / "again/data")
    with Embedded(tmp_path / "again") as again:
        assert Api(again.url, token=laptop.admin.token).project(town.id).every("/labels") == given


def rows_of(service):
    with service.database.reading() as db:
        tables = [table for table in schema.all_tables().sorted_tables if table.name != "leases"]
        return {table.name: db.execute(table.select().order_by(*table.primary_key)).all() for table in tables}


def test_every_row_comes_back_from_either_database_and_no_id_is_given_out_again(tmp_path, postgres):
    here = InProcess(tmp_path)
    with here.client:
        people = [here.admin.new_user(name) for name in "abrs"]
        t = Team(here.admin, people, tmp_path, "objects", review_share=1, second_opinion_share=1)
        t.a.label(t.tiles[0], "outlined", edits=[drawing(5, 5, 20, 30)])
        t.b.label(t.b.leased_tiles()[0], "outlined")
        review(t.r, cases(t.r)[0], "sent_back", comment="Déjà vu?")
        (lease,), deleted = t.a.lease(), here.admin.new_project()
        deleted.call("DELETE", "")
    with here.service.transaction() as db:
        db.execute(update(Project).values(ranking_stale=True))  # as a restore leaves it

    services = [here.service]
    for name, url in [("team", postgres.new_database()), ("laptop", None)]:
        backups.back_up(services[-1], tmp_path / "backup")
        services.append(installation(tmp_path / name, database_url=url))
        backups.restore(services[-1], tmp_path / "backup")
        assert rows_of(services[-1]) == rows_of(here.service)
    for service in services[1:]:
        with TestClient(create_app(service)) as client:
            admin = Api(here.admin.url, token=here.admin.token, http=client)
            assert Api(admin.url, token=t.a.token, http=client).project(t.a.id).lease()[0]["id"] > lease["id"]
            assert [entry["action"] for entry in admin.new_project().every("/audit")] == ["create_project"]


def test_an_export_after_a_restore_does_not_get_the_key_of_one_that_hosts_may_have_cached(tmp_path):
    here = InProcess(tmp_path)
    with here.client:
        project = here.admin.new_project("objects", tile_size=64, total=0)
        project.add_scene(raster(tmp_path))
        project.label(project.every("/tiles")[0], "outlined")
        backups.back_up(here.service, tmp_path / "backup")
        job = project.post("/exports", {"format": "geojson"})
    backups.restore(restored := installation(tmp_path / "restored"), tmp_path / "backup")
    with TestClient(create_app(restored)) as client:
        again = Api(project.url, token=project.token, http=client).project(project.id)
        assert again.post("/exports", {"format": "geojson"})["id"] == job["id"]
        Worker(restored, ["data"]).drain("data")

    (first,), (second,) = (service.files.under("results") for service in (here.service, restored))
    assert first.key != second.key


def test_a_restore_beside_surviving_files_drops_their_scans(tmp_path):
    here = InProcess(tmp_path)
    backups.back_up(here.service, tmp_path / "backup")
    restored = installation(tmp_path / "restored")
    store = ScanStore(restored.files, project_id=1)
    store.write(Weights(1, "key", "network"), np.arange(1, 9), {"response": np.ones(8)})
    backups.restore(restored, tmp_path / "backup")
    assert store.pieces() == []


def installation(folder, **settings):
    return Service(Settings(data=folder, **settings))


@pytest.fixture
def source(tmp_path):
    """One project with two uploads."""
    service = installation(tmp_path / "source")
    schema.migrate(service.database)
    with service.transaction() as db:
        lifecycle.create(db, request=ProjectIn(name="Towns", kind="change"))
    for name in "ab":
        uploads.store(service, project_id=1, name=name, chunks=[name.encode()])
    return service


def stored(service):
    with service.database.reading() as db:
        return {one.name: service.files.path(one.key).read_bytes() for one in db.query(Upload)}


def test_a_later_backup_copies_only_what_is_new_and_drops_what_has_gone(source, tmp_path):
    backups.back_up(source, tmp_path / "backup")
    first = {path.read_bytes(): path.stat().st_ino for path in (tmp_path / "backup").glob("files/*/*/*/*")}
    with source.transaction() as db:
        db.execute(delete(Upload).filter_by(name="b"))
    uploads.store(source, project_id=1, name="c", chunks=[b"c"])
    backups.back_up(source, tmp_path / "backup")

    second = {path.read_bytes(): path.stat().st_ino for path in (tmp_path / "backup").glob("files/*/*/*/*")}
    assert (sorted(second), second[b"a"]) == ([b"a", b"c"], first[b"a"])
    backups.restore(target := installation(tmp_path / "target"), tmp_path / "backup")
    assert stored(target) == {"a": b"a", "c": b"c"}


def test_a_lost_file_fails_the_backup_and_leaves_the_last_one_whole(source, tmp_path):
    backups.back_up(source, tmp_path / "backup")
    source.files.delete(uploads.store(source, project_id=1, name="c", chunks=[b"c"]).key)

    with pytest.raises(ConflictError, match="has lost"):
        backups.back_up(source, tmp_path / "backup")
    backups.restore(target := installation(tmp_path / "target"), tmp_path / "backup")
    assert stored(target) == {"a": b"a", "b": b"b"}


@pytest.mark.parametrize("part", ["files/*/*/*/*", "rows/*"])
def test_a_damaged_backup_restores_nothing(source, tmp_path, part):
    backups.back_up(source, tmp_path / "backup")
    next((tmp_path / "backup").glob(part)).write_bytes(b"x")

    with pytest.raises(InvalidInputError, match="damaged"):
        backups.restore(target := installation(tmp_path / "target"), tmp_path / "backup")
    assert stored(target) == {}


def test_a_manifest_cannot_lead_out_of_its_folder(source, tmp_path):
    manifest = backups.back_up(source, tmp_path / "backup").model_dump(mode="json")
    manifest["sha256"]["files/../../elsewhere"] = ""
    (tmp_path / "backup/backup.json").write_text(json.dumps(manifest))

    with pytest.raises(InvalidInputError, match=r"backup\.json is damaged"):
        backups.restore(installation(tmp_path / "target"), tmp_path / "backup")


def test_neither_a_backup_nor_a_restore_overwrites_other_work(source, tmp_path):
    with pytest.raises(InvalidInputError, match="holds other files"):
        backups.back_up(source, source.settings.data)
    backups.back_up(source, tmp_path / "backup")
    with pytest.raises(ConflictError, match="overwrites nothing"):
        backups.restore(source, tmp_path / "backup")
