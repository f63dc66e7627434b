"""Labels in and out through the command line: 50,000 outlines on 20 scenes of 2,048 px, or 25,000 answers.

Each import is into a project with no labels, and most read what the export before them wrote. The memory is
that of the command or the data worker, whichever held more.
"""

import json
import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
import pyogrio.raw
import rasterio
import shapely
from numpy.typing import NDArray

from benchmarks.commands import WithoutModels, growths, run
from benchmarks.figures import Figure
from benchmarks.measuring import Usage
from benchmarks.pools import flat_scene, new_pool
from tests.support.api import ProjectApi
from tilewise.exports.terms import SUFFIXES, Format

TILE, SCENE_TILES, SCENE_OBJECTS = 512, 16, 2500
SPACING = 32
"""In pixels. It divides a tile, so no outline is cut in two by a format that holds tiles."""


def outlines(count: int, radius: float = 10) -> NDArray[np.object_]:
    """Of 16 corners each, in pixels, on a square lattice."""
    rows, columns = np.divmod(np.arange(count), math.ceil(math.sqrt(count)))
    return shapely.buffer(
        shapely.points(SPACING * (columns + 0.5), SPACING * (rows + 0.5)), radius, quad_segs=4
    )


def write_features(path: Path, scenes: list[Path], shapes: NDArray[np.object_]) -> Path:
    placed = []
    for scene in scenes:
        with rasterio.open(scene) as file:
            crs, transform = file.crs.to_wkt(), file.transform
        placed += [*shapely.transform(shapes, lambda xy, t=transform: np.column_stack(t @ tuple(xy.T)))]
    pyogrio.raw.write(path, shapely.to_wkb(placed), [], [], geometry_type="Polygon", crs=crs)
    return path


def write_label_studio(path: Path, scenes: list[Path], shapes: NDArray[np.object_]) -> Path:
    side = TILE * math.isqrt(SCENE_TILES)
    about = {"type": "polygonlabels", "original_width": side, "original_height": side}
    corners = (shapely.get_coordinates(shape)[:-1] * 100 / side for shape in shapes)
    regions = [about | {"value": {"points": one.tolist(), "polygonlabels": ["aircraft"]}} for one in corners]
    tasks = [{"data": {"image": scene.name}, "annotations": [{"result": regions}]} for scene in scenes]
    path.write_text(json.dumps(tasks))
    return path


def importing(server: WithoutModels, project: ProjectApi, path: Path, **expected: int) -> Usage:
    command = ("labels", "import", project.id, path, "--complete", "--json")
    usage, printed = run(server, *command, beside=server.processes["data"])
    assert expected.items() <= json.loads(printed).items(), printed
    return usage


def in_many_scenes(server: WithoutModels, folder: Path, count: int) -> Iterator[tuple[str, Usage]]:
    size, shapes = {"tiles": SCENE_TILES, "tile_size": TILE}, outlines(SCENE_OBJECTS)
    scenes = [flat_scene(folder, "objects", number=number, **size)[0] for number in range(count)]

    def imported(path: Path) -> tuple[ProjectApi, Usage]:
        project = new_pool(
            server.admin, folder, "objects", tiles=count * SCENE_TILES, scenes=count, tile_size=TILE
        )
        return project, importing(server, project, path, objects=count * SCENE_OBJECTS)

    project, usage = imported(write_features(folder / "drawn.shp", scenes, shapes))
    yield "import a Shapefile", usage
    yield "import Label Studio JSON", imported(write_label_studio(folder / "tasks.json", scenes, shapes))[1]
    for form in get_args(Format):
        out = folder / f"{form}{SUFFIXES.get(form, '.zip')}"
        command = ("labels", "export", project.id, out, "--format", form)
        usage, printed = run(server, *command, beside=server.processes["data"])
        assert f"Objects: {count * SCENE_OBJECTS:,}." in printed, printed
        yield f"export `{form}`", usage
        if form not in ("csv", "stac"):
            yield f"import `{form}`", imported(out)[1]


def in_one_scene(server: WithoutModels, folder: Path, count: int) -> Iterator[tuple[str, Usage]]:
    size = {"tiles": math.ceil(math.sqrt(count) * SPACING / TILE) ** 2, "tile_size": TILE}
    project, scenes = new_pool(server.admin, folder, "objects", **size), flat_scene(folder, "objects", **size)
    for what, radius, removed in (("import", 10, 0), ("replace", 11, count)):
        path = write_features(folder / f"{what}.gpkg", scenes, outlines(count, radius))
        yield (
            f"{what} them all in one scene",
            importing(server, project, path, objects=count, removed=removed),
        )


def answers(server: WithoutModels, folder: Path, side: int, scenes: int) -> Iterator[tuple[str, Usage]]:
    project = new_pool(server.admin, folder, tiles=scenes * side**2, scenes=scenes)
    names, corners = [scene["name"] for scene in project.every("/scenes")], range(0, 16 * side, 16)
    rows = (f"{name},{x},{y},16,16,{x % 160 == 0}\n" for name, x, y in product(names, corners, corners))
    (folder / "answers.csv").write_text("scene,x,y,width,height,changed\n" + "".join(rows))
    yield (
        "import a CSV of answers",
        importing(server, project, folder / "answers.csv", labels=scenes * side**2),
    )
    command = ("labels", "export", project.id, folder / "answered.csv")
    yield "export a CSV of answers", run(server, *command, beside=server.processes["data"])[0]


def measure(folder: Path) -> Iterator[Figure]:
    found = []
    with WithoutModels(folder) as server:
        for times in (1, 10):
            (own := folder / str(times)).mkdir()
            parts = (
                in_many_scenes(server, own, 2 * times),
                in_one_scene(server, own, 2 * times * SCENE_OBJECTS),
                answers(server, own, 50, times),
            )
            found.append({what: usage for part in parts for what, usage in part})
    yield from growths(*found)
