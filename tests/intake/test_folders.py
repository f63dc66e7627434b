"""Import folders, on a real database with the real sweeper and worker, one step at a time."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from tests.support.imagery import raster
from tilewise.errors import ConflictError, InvalidInputError
from tilewise.imagery.tables import ImportFolder, Scene
from tilewise.intake import folders
from tilewise.intake.listing import list_folder, locate
from tilewise.intake.schemas import FolderIn
from tilewise.loop.sweeper import Sweeper
from tilewise.projects import lifecycle
from tilewise.projects.schemas import BudgetIn, ProjectIn
from tilewise.schema import migrate
from tilewise.service import Service
from tilewise.settings import Settings
from tilewise_worker.tasks import collecting
from tilewise_worker.tasks.worker import Worker


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def settings(tmp_path, inbox):
    return Settings(data=tmp_path / "data", import_folders=str(inbox))


class Watched:
    def __init__(self, settings, **request):
        self.service = Service(settings)
        migrate(self.service.database)
        with self.service.transaction() as db:
            project = lifecycle.create(
                db, request=ProjectIn(name="Ports", kind="objects", budget=BudgetIn(total=0, batch=1))
            )
            folders.start(db, project=project, request=FolderIn(path=".", **request), settings=settings)
        self.work()

    def work(self):
        Worker(self.service, ["data"]).drain("data")

    def look_again(self):
        with self.service.transaction() as db:
            db.scalars(select(ImportFolder)).one().job.finished_at -= timedelta(minutes=1)
        Sweeper(self.service).tick()
        self.work()

    def state(self):
        with self.service.database.reading() as db:
            scenes = {scene.name: (scene.state, scene.job_id) for scene in db.scalars(select(Scene))}
            return scenes, folders.describe(db.scalars(select(ImportFolder)).one())


@pytest.fixture(params=["sqlite", "postgres"])
def watch(request, settings, monkeypatch):
    monkeypatch.setattr(collecting, "STILL_SECONDS", 0)
    if request.param == "postgres":
        settings.database_url = request.getfixturevalue("postgres").new_database()
    return lambda **asked: Watched(settings, **asked)


def test_new_scenes_join_once_they_stand_still_and_a_bad_file_is_tried_once(watch, inbox):
    first = raster(inbox, "first.tif")
    untouched = first.stat().st_ctime_ns
    watched = watch(watch=True)
    whole = raster(inbox, "second.tif", seed=1).read_bytes()
    for length in (9000, 20_000, 30_000):
        (inbox / "second.tif").write_bytes(whole[:length])
        watched.look_again()
    scenes, folder = watched.state()
    assert (list(scenes), folder.waiting) == (["first.tif"], 1)

    (inbox / "notes.tif").write_text("Not imagery.")
    watched.look_again()
    stalled, folder = watched.state()
    assert stalled["second.tif"][0] == "failed"
    assert "notes.tif is not a raster" in folder.problems[0]
    raster(inbox, "third.tif", seed=2)
    watched.look_again()
    watched.look_again()
    assert watched.state()[0]["second.tif"] == stalled["second.tif"]

    (inbox / "second.tif").write_bytes(whole)
    watched.look_again()
    watched.look_again()
    assert [state for state, _ in watched.state()[0].values()] == ["ready"] * 3
    assert first.stat().st_ctime_ns == untouched


def test_a_folder_that_is_not_watched_is_read_once(watch, inbox):
    raster(inbox, "first.tif"), raster(inbox, "same.tif")
    once = watch()
    raster(inbox, "second.tif", seed=1)
    once.look_again()
    once.look_again()
    assert list(once.state()[0]) == ["first.tif"]


def test_no_path_or_link_leads_outside(settings, inbox, tmp_path):
    (outside := tmp_path / "inbox-other").mkdir()
    (inbox / "folder").symlink_to(outside)
    (inbox / "outer.tif").symlink_to(raster(outside))
    (inbox / "inner.tif").symlink_to(raster(inbox, "own.tif"))
    for path in ("..", "../inbox-other", str(outside), "folder"):
        with pytest.raises(InvalidInputError, match="outside the server's import folders"):
            locate(path, settings)
    listing = list_folder(".", settings)

    assert sorted(listing.files) == ["inbox/inner.tif", "inbox/own.tif"]
    assert sorted(entry.path for entry in listing.left_out) == ["inbox/folder", "inbox/outer.tif"]


def test_a_file_that_was_replaced_since_it_was_listed_is_not_read(settings, inbox, tmp_path):
    path = raster(inbox, "a.tif")
    listing = list_folder(".", settings)
    path.unlink()
    path.symlink_to(raster(tmp_path))
    with pytest.raises(ConflictError, match="changed while it was read"):
        next(listing.chunks("inbox/a.tif"))
