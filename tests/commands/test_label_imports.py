"""Labels in, from the command line."""

import re
from functools import partial

from tests.support.imagery import raster


def test_a_folder_is_checked_then_imported_without_being_sent_again(tilewise, embedded, tmp_path):
    as_admin = partial(tilewise, TILEWISE_URL=embedded.url, TILEWISE_TOKEN=embedded.admin.token)
    project = embedded.admin.new_project("objects", tile_size=64, total=0)
    project.add_scene(raster(tmp_path, "field.tif"), role="evaluation")
    name, folder = project.get()["name"], tmp_path / "set"
    (folder / "labels").mkdir(parents=True)
    (folder / "data.yaml").write_text("names: [plane, bridge]")
    (folder / "labels" / "field.txt").write_text("0 .25 .25 .1 .1\n1 .75 .75 .1 .1")

    assert "--incomplete" in as_admin("labels", "import", name, folder, status=1)
    checked = as_admin("labels", "import", name, str(folder), "--dry-run", "--map", "plane=aircraft")
    assert re.search(r"bridge +1 +\(left out\)", checked)
    assert project.every("/labels") == []

    job = re.search(r"--checked (\d+)", checked)[1]
    done = as_admin("labels", "import", name, "--checked", job, "--complete", "--map", "plane=aircraft")
    assert "tiles labelled: 4; objects added: 1; boxes among them: 1" in done
