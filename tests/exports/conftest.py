import pytest

from tests.exports.in_process import InProcess


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    running = InProcess(tmp_path_factory.mktemp("service"))
    with running.client:
        yield running
