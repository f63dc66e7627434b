import pytest

from tests.browser.workbench.analyst import Analyst
from tests.browser.workbench.scenery import TILE, add_field
from tests.support import imagery

NEVER_FULL = 100
"""A batch that no test completes, so that nothing trains."""

# The tool that is chosen at first would have a worker load its network for every test.
START_WITH_POLYGON = {"name": "tilewise:preference:tool", "value": '"polygon"'}


@pytest.fixture(scope="package")
def person(admin):
    return admin.new_user()


@pytest.fixture
def at_work(open_page, deployment, person):
    """Opens the workbench as a member of the project, at the queue or at a path below it."""

    def open_bench(project, path="", *, role="analyst", user=person, **options):
        project.member(user, role)
        kept = {"origins": [{"origin": deployment.url, "localStorage": [START_WITH_POLYGON]}]}
        page = open_page(f"/projects/{project.id}/label{path}", user, storage_state=kept, **options)
        return Analyst(page, project)

    return open_bench


@pytest.fixture(scope="package")
def field(admin, tmp_path_factory):
    """Makes a project for objects whose first round is ready."""

    def make(*, tiles=3, profile=None, **settings):
        usual = {"tile_size": TILE, "batch": NEVER_FULL, "classes": ["aircraft", "ship"]}
        project = admin.new_project("objects", **usual | settings)
        add_field(project, tmp_path_factory.mktemp("field"), tiles=tiles, **profile or {})
        project.settled()
        return project

    return make


@pytest.fixture
def town(admin, tmp_path):
    """Makes a change project of 64 tiles, whose left half has changed and whose first round is ready."""

    def make(*, scene=None, **settings):
        project = admin.new_project(**{"tile_size": imagery.TILE, "batch": NEVER_FULL} | settings)
        imagery.add_pair(project, tmp_path, **scene or {})
        project.settled()
        return project

    return make


@pytest.fixture
def failed_requests(console_errors):
    """For a test that breaks requests on purpose, each of which the browser logs."""
    yield
    console_errors[:] = [error for error in console_errors if not error.startswith("Failed to load resource")]


@pytest.fixture
def outliner(at_work, field):
    """An analyst at the middle tile of a field."""
    project = field(total=0)
    analyst = at_work(project, f"/tiles/{project.every('/tiles')[4]['id']}")
    analyst.ready()
    return analyst
