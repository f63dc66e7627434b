"""A project's model as a file that travels, with the ground that it has learnt from."""

import hashlib
from collections import defaultdict

import numpy as np
import shapely
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.files import FileStore
from tilewise.imagery.tables import Scene, Tile
from tilewise.labelling.tables import Label
from tilewise.models.lineage import ancestry, inherited
from tilewise.models.portable import Checkpoint, Description, Ground, Portable
from tilewise.models.registry import classes_of
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise.raster.georeference import to_lonlat
from tilewise.raster.outlines import polygonal
from tilewise.raster.overlap import boxes

_SCORES = ("f1", "f1_low", "f1_high", "precision", "recall", "evaluation_labels", "evaluation_positives")


def export(db: Session, files: FileStore, *, project: Project, model: Model) -> bytes:
    model.require_weights()
    weights = files.path(model.weights_key).read_bytes()
    description = Description(
        format_version=1,
        origin=f"model {model.number} of {project.name}",
        kind=project.kind,
        classes=classes_of(model, project),
        network=model.network,
        tile_size=project.tile_size,
        resolution=project.resolution,
        checkpoint=Checkpoint.model_validate(model.description),
        scores={name: getattr(model, name) for name in _SCORES},
        weights_sha256=hashlib.sha256(weights).hexdigest(),
        trained_on=_ground_of(db, model),
    )
    return Portable(description, weights).packed()


def _ground_of(db: Session, model: Model) -> list[Ground]:
    models = list(ancestry(db, model))
    learnt = {label_id for one in models for label_id in one.label_ids}
    labelled = select(Label.id, Tile.scene_id, Tile.x, Tile.y, Tile.width, Tile.height).join(Tile)
    windows = defaultdict(set)
    for label_id, scene_id, *window in db.execute(labelled.where(Label.project_id == model.project_id)):
        if label_id in learnt:
            windows[scene_id].add(tuple(window))
    own = [_ground(db.get_one(Scene, scene_id), list(windows[scene_id])) for scene_id in sorted(windows)]
    return own + [ground for one in models for ground in inherited(one.inherited_ground)]


def _ground(scene: Scene, windows: list[tuple[int, ...]]) -> Ground:
    raster, outline = scene.raster, polygonal(shapely.union_all(boxes(np.array(windows))).simplify(0))
    placed = polygonal(to_lonlat([outline], raster)[0]) if raster.georeferenced else None
    known = {"content_hash": scene.content_hash, "width": raster.width}
    return Ground.model_validate(known | {"in_pixels": outline, "on_earth": placed})
