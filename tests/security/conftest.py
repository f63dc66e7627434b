import sys

import pytest

from tests.raster.samples import utm
from tests.security.sending import Sender
from tests.security.sites import CappedSite, Site
from tests.support.imagery import raster


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def site(request, tmp_path_factory):
    on_postgres = request.param == "postgres"
    settings = {"database_url": request.getfixturevalue("postgres").new_database()} if on_postgres else {}
    with Site(tmp_path_factory.mktemp(request.param), **settings) as running:
        yield running


@pytest.fixture(scope="session")
def capped_site(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Limits on another process, and inotify, take Linux.")
    with CappedSite(tmp_path_factory.mktemp("capped")) as site:
        yield site


@pytest.fixture
def send(capped_site, tmp_path):
    """To a project with the scene field.tif, on a server with 512 MiB and 20 CPU seconds to spare."""
    with capped_site.capped(more_bytes=2**29, more_cpu_seconds=20):
        project = capped_site.admin.new_project("objects", tile_size=64, total=0)
        project.finished(project.add_scene(raster(tmp_path, "field.tif", **utm()))["job_id"])
        yield Sender(capped_site, project)
