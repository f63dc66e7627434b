"""The typed client."""

import json
import re
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import pyogrio
import pytest
from shapely import box
from shapely.geometry import mapping

from tests.raster.samples import utm
from tests.support.deployments import clean_environment
from tests.support.imagery import TILE, add_pair, raster
from tests.support.servers import free_port
from tilewise import errors
from tilewise.client import Client, connection
from tilewise.labelling.schemas import LabelIn

MANUAL = Path(__file__).parents[2] / "docs/api.md"


def test_the_manuals_example_runs(embedded, tmp_path):
    raster(tmp_path, "port.tif", **utm(metres=1))
    ship = {"type": "Feature", "properties": {}, "geometry": mapping(box(3.0001, -0.0003, 3.0003, -0.0001))}
    (tmp_path / "ships.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [ship]}))
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    login = {"TILEWISE_URL": embedded.url, "TILEWISE_TOKEN": embedded.admin.token}
    subprocess.run([sys.executable, "-c", example], cwd=tmp_path, env=clean_environment() | login, check=True)

    assert pyogrio.read_info(tmp_path / "ships.gpkg", layer="objects")["features"] == 1


def test_a_script_labels_and_lists_run_over_pages(embedded, tmp_path, monkeypatch):
    made = embedded.admin.new_project(tile_size=TILE)
    add_pair(made, tmp_path)
    monkeypatch.setattr(connection, "LARGEST_PAGE", 10)
    with Client(embedded.url, made.token) as server:
        project = server.project(made.id)
        project.settled()
        tile = project.labels.lease().leases[0].tile
        label = LabelIn(id=uuid4(), tile_id=tile.id, based_on=tile.revision, answer="changed")

        assert project.labels.submit(label).label.id == label.id
        assert len({one.id for one in project.labels.tiles(state="unlabelled")}) == 63
        with pytest.raises(errors.ConflictError, match="never erased"):
            project.delete()


def test_a_wrong_token_and_an_absent_server_raise_their_own_errors(embedded):
    with Client(embedded.url, "tw_wrong") as server, pytest.raises(errors.NotSignedInError):
        server.projects()
    with Client(f"http://127.0.0.1:{free_port()}") as server, pytest.raises(errors.UnavailableError):
        server.projects()
