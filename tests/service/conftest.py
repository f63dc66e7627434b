import pytest

from tests.support.imagery import TILE, add_pair, raster


@pytest.fixture(scope="session")
def people(admin):
    """Users with no role anywhere yet. Shared, because hashing a password is slow on purpose."""
    return [admin.new_user() for _ in range(6)]


@pytest.fixture
def ready_project(admin, tmp_path):
    """Makes a change project of one pair, 64 tiles by default, whose first round is ready."""

    def make(*, size=128, **settings):
        project = admin.new_project(tile_size=TILE, **settings)
        add_pair(project, tmp_path, size=size)
        project.settled()
        return project

    return make


@pytest.fixture
def objects_project(admin, tmp_path):
    """Four tiles of 64 px. With no budget and no round, nothing trains."""
    project = admin.new_project("objects", tile_size=64, total=0, classes=["aircraft", "ship"])
    project.add_scene(raster(tmp_path, "field.tif"))
    project.settled()
    return project
