"""What a release stored opens whole in every later one."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from tests.stored.write_sample import contents
from tests.support.api import PASSWORD, Api
from tests.support.deployments import Embedded
from tests.support.imagery import true_answer


def holds(now, then):
    """Whether all that was said then is still said. Later releases may say more."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == pytest.approx(then) if isinstance(then, float) else now == then


@pytest.mark.parametrize("form", ["data folder", "backup"])
@pytest.mark.parametrize("sample", ["format-0001.tar.xz", "format-0002.tar.xz"])
def test_it_opens_whole_and_its_model_still_runs(sample, form, tmp_path, tilewise):
    with tarfile.open(Path(__file__).with_name(sample)) as archive:
        archive.extractall(tmp_path, filter="data")
    if form == "backup":
        (tmp_path / "data/files").rename(tmp_path / "backup/files")
        shutil.rmtree(tmp_path / "data")
        tilewise("restore", "backup", "--data", "data")

    with Embedded(tmp_path) as server:
        admin = Api(server.url, explain=lambda: server.log).sign_in("admin", PASSWORD)
        assert holds(contents(admin), json.loads((tmp_path / "contents.json").read_text()))

        town = admin.project(2)
        town.post("/scenes/2/predictions")
        town.finished(town.jobs("preview")[0]["id"])
        changed = {
            tile["id"] for tile in town.every("/tiles", role="pool") if true_answer(tile, 64) == "changed"
        }
        assert set(town.get("/scenes/2/predictions")["changed_tiles"]) == changed
