"""An admin's commands on a project of 1,000,000 tiles in 1,000 scenes, with 50,000 labels, on SQLite.

The scenes' files are tiny, so a backup's time is that of its rows. The areas are two to a scene, and leave
a fifth of its tiles outside.
"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pyogrio.raw
import shapely
from sqlalchemy import select

from benchmarks.commands import ApiAlone, growths, run
from benchmarks.figures import Figure
from benchmarks.histories import SCENE_TILES, long_running
from benchmarks.measuring import Usage
from tilewise.imagery.tables import Scene
from tilewise.raster.georeference import to_lonlat
from tilewise.service import Service
from tilewise.settings import Settings


def write_areas(path: Path, service: Service) -> Path:
    halves = [shapely.box(left, 10, left + 1260, 1270) for left in (10, 1290)]
    with service.database.reading() as db:
        areas = [area for scene in db.scalars(select(Scene)) for area in to_lonlat(halves, scene.raster)]
    pyogrio.raw.write(path, shapely.to_wkb(areas), [], [], geometry_type="Polygon", crs="EPSG:4326")
    return path


def usages(folder: Path, scenes: int) -> dict[str, Usage]:
    folder.mkdir()
    found, backup = {}, folder / "backup"
    with ApiAlone(folder) as server, closing((service := Service(Settings(**server.settings))).database):
        project = long_running(service, server.admin, folder, scenes=scenes)
        found["back up"], saved = run(server, "backup", backup)
        found["restore"], restored = run(server, "restore", backup, "--data", folder / "restored")
        assert restored.split()[1:5] == saved.split()[2:6], restored  # the counts of labels and of files
        areas, api = write_areas(folder / "areas.gpkg", service), server.processes["api"]
        found["add 2,000 areas"], printed = run(server, "areas", "add", project.id, areas, beside=api)
        assert f"outside the areas: {scenes * SCENE_TILES // 5:,}." in printed, printed
        found["list the scenes"], _ = run(server, "scenes", "list", project.id, beside=api)
    return found


def measure(folder: Path) -> Iterator[Figure]:
    yield from growths(usages(folder / "usual", 100), usages(folder / "large", 1000))
