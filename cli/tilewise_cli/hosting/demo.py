"""Two projects of generated imagery, with evaluation labels."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from PIL import Image
from shapely import get_coordinates
from sqlalchemy import exists, select

from tilewise.exchange import imports
from tilewise.exchange.schemas import ImportIn
from tilewise.imagery import scenes, uploads
from tilewise.imagery.schemas import SceneIn
from tilewise.jobs.tables import Job
from tilewise.loop.advance import changing
from tilewise.loop.status import status
from tilewise.projects import lifecycle
from tilewise.projects.schemas import BudgetIn, ProjectIn
from tilewise.projects.tables import Project
from tilewise.service import Service
from tilewise_cli import synthetic

log = logging.getLogger(__name__)


def _airfield(folder: Path, seed: int) -> tuple[list[Path], Path]:
    raster, truth = folder / f"airfield-{seed}.tif", folder / f"airfield-{seed}.json"
    outlines = [
        get_coordinates(aircraft.exterior).ravel().tolist()
        for aircraft in synthetic.airfield(raster, seed=seed)
    ]
    coco = {
        "images": [{"id": 1, "file_name": raster.name}],
        "categories": [{"id": 1, "name": "aircraft"}],
        "annotations": [{"image_id": 1, "category_id": 1, "segmentation": [outline]} for outline in outlines],
    }
    truth.write_text(json.dumps(coco), encoding="utf-8")
    return [raster], truth


def _town(folder: Path, seed: int) -> tuple[list[Path], Path]:
    before, after, truth = (folder / f"town-{seed}{ending}" for ending in ("-before.tif", ".tif", ".png"))
    Image.fromarray(synthetic.town(before, after, seed=seed)).save(truth)
    return [before, after], truth


@dataclass(frozen=True)
class _Demo:
    project: ProjectIn
    draw: Callable[[Path, int], tuple[list[Path], Path]]
    """Writes a scene's rasters and a file of its true labels."""
    pool: int
    evaluation: int


_DEMOS = (
    _Demo(
        ProjectIn(
            name="Demo: airfields",
            kind="objects",
            tile_size=256,
            synthetic=True,
            budget=BudgetIn(total=48, batch=8),
            guide="Outline every aircraft, without its shadow. Draw one that crosses the tile's edge whole.",
        ),
        _airfield,
        pool=6,
        evaluation=2,
    ),
    _Demo(
        ProjectIn(
            name="Demo: towns",
            kind="change",
            synthetic=True,
            budget=BudgetIn(total=96, batch=16),
            guide="Changed: buildings have come or gone on more than a tenth of the tile. "
            "Light, season and traffic do not count.",
        ),
        _town,
        pool=5,
        evaluation=2,
    ),
)


def create(service: Service) -> None:
    """Does only what an earlier start left undone. A demo is known by its mark, so it may be renamed."""
    for demo in _DEMOS:
        with service.transaction() as db:
            earlier = db.scalar(
                select(Project).filter_by(synthetic=True, kind=demo.project.kind).order_by(Project.id)
            )
            project = earlier or lifecycle.create(db, request=demo.project)
            is_whole = db.scalar(select(exists().where(Job.project_id == project.id, Job.kind == "import")))
        if not is_whole and project.name == demo.project.name:
            log.info("Drawing the scenes of '%s'.", project.name)
            _fill(service, project.id, demo)


def wait_for_first_tiles(service: Service, stop: Event) -> None:
    while not stop.wait(0.25):
        with service.database.reading() as db:
            demos = [
                status(db, project=demo)
                for demo in db.scalars(select(Project).filter_by(synthetic=True)).all()
            ]
        if not any(demo.working and demo.budget.spent == 0 for demo in demos):
            return


def _fill(service: Service, project_id: int, demo: _Demo) -> None:
    def upload(path: Path) -> int:
        return uploads.store(service, project_id=project_id, name=path.name, chunks=[path.read_bytes()]).id

    truths = []
    with TemporaryDirectory() as folder:
        for seed in range(1, demo.pool + demo.evaluation + 1):
            rasters, truth = demo.draw(Path(folder), seed)
            held_out = seed > demo.pool
            scene = SceneIn(
                uploads=[upload(path) for path in rasters], role="evaluation" if held_out else "pool"
            )
            with changing(service, project_id) as (db, project):
                scenes.add(db, project=project, request=scene)
            truths += [upload(truth)] if held_out else []
    labels = ImportIn(uploads=truths, complete=True)
    with changing(service, project_id) as (db, project):
        imports.request(db, project=project, user_id=None, request=labels)
