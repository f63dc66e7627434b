"""Keeps a small data folder of the present format, and what the API says of it.

Run `python -m tests.stored.write_sample` once for each new format, and never for one that is released.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors.numpy import load_file, save_file

from tests.raster.samples import utm
from tests.support.api import drawing
from tests.support.deployments import Embedded
from tests.support.imagery import TILE, add_pair, raster, true_answer
from tilewise.operations.backups import back_up
from tilewise.service import Service
from tilewise.settings import Settings

LISTS = ("/scenes", "/areas", "/tiles", "/labels", "/models")


def contents(admin):
    found = {}
    for listed in admin.get("/projects"):
        project = admin.project(listed["id"])
        found[listed["name"]] = {path: project.every(path) for path in LISTS} | {
            # Reading the export below is itself logged.
            "/audit": [one for one in project.every("/audit") if one["action"] != "export_geojson"],
            "settings": listed,
            "members": project.get("/members"),
            "export": project.get("/labels.geojson")["features"],
        }
    return found


def fill(admin, folder):
    field = admin.new_project("objects", name="Field", tile_size=64, total=0)
    field.add_scene(raster(folder, "field.tif", size=96, **utm()), role="evaluation")
    field.settled()
    tile = field.every("/tiles")[0]
    field.member(admin.new_user("analyst-1")).label(tile, "outlined", edits=[drawing(50, 5, 70, 30)])
    field.label(tile, "outlined")  # a conflict

    town = admin.new_project(name="Town", tile_size=TILE, total=8, batch=8)
    scene = add_pair(town, folder, size=64, profile=utm())
    town.settled()
    corner = [[[[0, 48], [16, 48], [16, 64], [0, 64]]]]
    town.post("/areas", {"name": "Lake", "kind": "exclusion", "scene_id": scene["id"], "outline": corner})
    for tile in town.every("/tiles")[:8]:
        town.label(tile, true_answer(tile, 64))
    town.settled()


def coarsen(weights):
    """To two bits of precision, which still answers rightly and packs small."""
    tensors = load_file(weights)
    for values in tensors.values():
        if values.dtype == np.float32:
            values.view(np.uint32)[...] &= 0xFFE00000
    save_file(tensors, weights)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        folder, kept = Path(scratch), Path(scratch, "kept")
        with Embedded(folder) as server:
            fill(server.admin, folder)
            said = contents(server.admin)
        for weights in folder.rglob("weights.safetensors"):
            coarsen(weights)
        service = Service(Settings(data=folder / "data"))
        with closing(service.database), service.database.writing() as db:
            db.connection().exec_driver_sql("DELETE FROM tokens")
            db.connection().exec_driver_sql("DELETE FROM workers")
            revision = db.connection().exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        with closing(service.database):
            back_up(service, kept / "backup")
        shutil.rmtree(kept / "backup/files")  # they are those of the data folder
        derived = shutil.ignore_patterns("broker", "cache", "partial", "*.lock")
        shutil.copytree(folder / "data", kept / "data", ignore=derived)
        (kept / "contents.json").write_text(json.dumps(said))
        shutil.make_archive(str(Path(__file__).with_name(f"format-{revision}")), "xztar", kept)
