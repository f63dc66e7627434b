"""What labelling and loading tiles ask of the database."""

from contextlib import contextmanager
from datetime import timedelta

import numpy as np
import psycopg
import pytest
from sqlalchemy import Engine, event, func, select, text

from tests.exports.in_process import InProcess
from tests.raster.samples import speckle
from tests.support.api import drawing, label_for
from tests.support.imagery import TILE, add_pair, raster
from tilewise import engines
from tilewise.imagery import tiles
from tilewise.imagery.tables import Tile
from tilewise.loop import advance, leasing
from tilewise.projects.tables import Project
from tilewise.rounds import queue

MOST_QUERIES = {"change": 18, "objects": 23}


@pytest.fixture
def server(tmp_path, database_url):
    running = InProcess(tmp_path, database_url=database_url)
    yield running
    running.service.database.close()


@contextmanager
def queries():
    sent = []

    def note(_connection, _cursor, statement, *_):
        if not statement.startswith("BEGIN"):
            sent.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield sent
    finally:
        event.remove(Engine, "before_cursor_execute", note)


@pytest.mark.parametrize("kind", MOST_QUERIES)
def test_a_label_takes_few_queries_however_many_leases_come_back(server, tmp_path, kind):
    project = server.admin.new_project(kind, tile_size=TILE if kind == "change" else 64, batch=60)
    add_pair(project, tmp_path) if kind == "change" else project.add_scene(raster(tmp_path, size=512))
    with server.service.transaction() as db:
        queue.replace(
            db, project_id=project.id, ranking=[(tile["id"], "") for tile in project.every("/tiles")]
        )

    project.http, counts = server.client, []  # so that no worker looks for jobs meanwhile
    for held in (4, 16):
        tile = project.leased_tiles(held)[0]
        edits = [drawing(tile["x"] + 5, tile["y"] + 5, tile["x"] + 15, tile["y"] + 15)]
        label = label_for(tile, "changed") if kind == "change" else label_for(tile, "outlined", edits=edits)
        with queries() as sent:
            leases = project.post("/labels", label, lease=held)["queue"]["leases"]
        assert len(leases) == held
        counts.append(len(sent))

    assert counts[0] == counts[1] <= MOST_QUERIES[kind], "\n".join(sent)


def test_many_scenes_tiles_load_in_one_query_as_they_are_stored(server, tmp_path):
    project = server.admin.new_project("objects", tile_size=64, total=0)
    ragged = speckle(3, 150, 200, high=120, seed=1) | np.uint8(1)
    ragged[:, :70, :100] = 0
    first = project.add_scene(raster(tmp_path, pixels=ragged, nodata=0))["id"]
    second = project.add_scene(raster(tmp_path), role="evaluation")["id"]
    project.label(project.every("/tiles", scene_id=first)[2], "skipped")

    asked = [second, second + 1, first]
    with server.service.database.reading() as db:
        with queries() as sent:
            loaded = tiles.load_each(db, scene_ids=asked)
        stored = [db.scalars(select(Tile).filter_by(scene_id=id_).order_by(Tile.id)).all() for id_ in asked]

    assert (len(sent), [len(rows) for rows in stored]) == (1, [4, 0, 11])
    for arrays, rows in zip(loaded, stored, strict=True):
        assert list(zip(*(column.tolist() for column in vars(arrays).values()), strict=True)) == [
            (
                row.id,
                [row.x, row.y, row.width, row.height],
                np.float32(row.coverage),
                row.role,
                row.state,
                row.trained_on,
            )
            for row in rows
        ]


def test_a_reader_keeps_its_snapshot_on_a_connection_that_also_serves_glances(server):
    database, count = server.service.database, select(func.count(Project.id))
    for earlier in range(2):
        with database.reading() as db:
            assert db.scalar(count) == earlier
            server.admin.new_project()
            assert db.scalar(count) == earlier
        with database.glancing() as connection:
            assert connection.scalar(count) == earlier + 1


def test_no_request_fails_on_a_connection_that_postgres_ended_while_it_was_idle(
    tmp_path, postgres, monkeypatch
):
    monkeypatch.setattr(engines, "TRUSTED_SECONDS", 0)
    url = postgres.new_database()
    project = InProcess(tmp_path, database_url=url).admin.new_project()
    project.lease()
    with psycopg.connect(url) as other:
        ended = other.execute(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        ).fetchall()

    assert len(ended) >= 2
    assert project.post("/leases", {})["waiting"]["state"] == "no_scenes"


def test_postgres_learns_of_a_large_scene_with_its_ingest(tmp_path, postgres, monkeypatch):
    monkeypatch.setattr(tiles, "ROWS_AT_ONCE", 30)
    url = postgres.new_database()
    add_pair(InProcess(tmp_path, database_url=url).admin.new_project(tile_size=TILE, total=0), tmp_path)

    with psycopg.connect(url) as other:
        assert other.execute("SELECT reltuples FROM pg_class WHERE relname = 'tiles'").fetchall() == [(64,)]


def test_the_first_lease_of_a_project_that_postgres_knows_nothing_of_reads_few_tiles(tmp_path, postgres):
    url = postgres.new_database()
    server, scene = InProcess(tmp_path, database_url=url), raster(tmp_path, size=1600)
    earlier, project = (server.admin.new_project(tile_size=16, total=0) for _ in range(2))
    for own in (earlier, project):
        own.add_scene(scene, raster(tmp_path, "after.tif", pixels=speckle(3, 1600, 1600, seed=7)))
        first = own.get("/tiles", limit=1)["items"][0]["id"]
        with server.service.transaction() as db:
            queue.replace(db, project_id=own.id, ranking=[(first + step, "") for step in range(20)])
            if own is earlier:
                db.execute(text("ANALYZE"))
    project.set_budget(100, 10)

    with advance.locked(server.service, project.id) as (db, row):
        read = text(
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'tiles'"
        )
        before = db.scalar(read)
        assert leasing.top_up(db, project=row, user_id=1, count=4, lifetime=timedelta(minutes=1)).leases
        queue.withdraw_unwanted(db, project_id=project.id)
        assert db.scalar(read) - before < 1000
