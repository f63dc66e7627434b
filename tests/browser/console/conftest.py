from functools import cache

import pytest

from tests.browser.console.driving import HOSTILE
from tests.support.imagery import TILE, add_pair, true_answer


@pytest.fixture
def visit(open_page, admin):
    def open_project(project, path="", user=admin):
        return open_page(f"/projects/{project.id}{path}", user)

    return open_project


# Names are unique on a server, which outlives this package's fixtures when tests are dealt to processes.
@cache
def colleague_of(admin):
    return admin.new_user(HOSTILE)


@pytest.fixture
def colleague(admin):
    """A user with no role at first, whose name is markup."""
    return colleague_of(admin)


@pytest.fixture
def trained(admin, colleague, deployment):
    return trained_on(admin, colleague, deployment.folder)


@cache
def trained_on(admin, colleague, folder):
    """A change project with two models, which tests leave as they find it. All its names are markup.

    Two of its 16 evaluation labels are wrong, so that a right model has a miss and a false alarm.
    """
    project = admin.new_project(name=HOSTILE * 5, guide=HOSTILE, tile_size=TILE, batch=8)
    add_pair(project, folder, HOSTILE, site=HOSTILE)
    add_pair(project, folder, "held", seed=1, size=64, role="evaluation")
    project.settled()
    for tile in project.every("/tiles", role="evaluation"):
        mislabelled = tile["y"] == 0 and tile["x"] in (0, 48)
        project.label(tile, "changed" if (tile["x"] < 32) != mislabelled else "unchanged")
    pool = project.every("/tiles", role="pool")
    for labeller, tiles in ((project.member(colleague), pool[:8]), (project, pool[8:16])):
        for tile in tiles:
            labeller.label(tile, true_answer(tile), seconds=15)
        project.settled()
    return project
