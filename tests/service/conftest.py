import pytest

from tests.support.imagery import TILE, add_pair, raster


@pytest.fixture
def people(deployment):
    return deployment.people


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


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Of an empty database that no process serves."""
    return request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
