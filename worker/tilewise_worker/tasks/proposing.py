"""The live model's outlines for some tiles."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from shapely import MultiPolygon
from sqlalchemy import select

from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene, Tile
from tilewise.models.registry import live_model
from tilewise.raster.overlap import boxes
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.masks import outline_of
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scenes import for_learning


def propose(run: Run, tile_ids: Sequence[int]) -> dict[int, list[tuple[str, MultiPolygon]]]:
    """Class names and outlines by tile. An object across an edge is proposed, whole, on both sides."""
    with run.reading() as (db, project):
        model = live_model(db, project_id=project.id)
        if model is None or project.kind != "objects":
            return {}
        scene_ids = select(Tile.scene_id).where(Tile.id.in_(tile_ids))
        homes = db.scalars(select(Scene).where(Scene.id.in_(scene_ids))).all()
        scenes = list(zip(homes, tiles.load_each(db, scene_ids=[scene.id for scene in homes]), strict=True))

    wanted = [np.flatnonzero(np.isin(stored.ids, tile_ids)) for _, stored in scenes]
    views = [for_learning(run.service.files, scene, stored.windows) for scene, stored in scenes]
    found = learner_for(run.service, project, model).find(
        checkpoint_of(run.service, model),
        list(zip(views, wanted, strict=True)),
        progress=run.stage("proposing"),
    )
    by_tile = defaultdict(list)
    for (_, stored), rows, findings in zip(scenes, wanted, found, strict=True):
        windows = boxes(stored.windows[rows])
        for mask in (finding.mask for finding in findings if finding.mask):
            outline = outline_of(mask)
            for row in rows[shapely.area(shapely.intersection(windows, outline)) > 0]:
                by_tile[int(stored.ids[row])].append((project.classes[mask.class_index], outline))
    return by_tile
