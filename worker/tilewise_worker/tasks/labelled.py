"""Stored labels as learning takes them."""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.evaluation.samples import stratum_weights
from tilewise.files import FileStore
from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene, Tile
from tilewise.labelling import objects
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.tables import Label
from tilewise.projects.tables import Project
from tilewise_worker.learning.interface import LabelledScene
from tilewise_worker.tasks.masks import object_mask
from tilewise_worker.tasks.scenes import for_learning


@dataclass(frozen=True)
class LabelSet:
    """The current labels of the pool, or of the evaluation tiles, at one moment."""

    scenes: list[LabelledScene]
    scene_ids: list[int]
    label_ids: list[int]
    tile_ids: list[int]
    weights: NDArray[np.float64]
    """How many tiles each label stands for."""
    fingerprint: str
    """Changes whenever anything here does."""


def load_labels(
    db: Session,
    files: FileStore,
    *,
    project: Project,
    role: Literal["pool", "evaluation"],
    among: Sequence[int] | None = None,
    without_tiles: Container[int] = (),
) -> LabelSet:
    columns = (
        Label.id,
        Label.tile_id,
        Label.answer,
        Label.classes,
        Tile.scene_id,
        Tile.stratum,
        Tile.sample_position,
    )
    current = select(*columns).join(Tile, IS_CURRENT)
    current = current.where(Tile.project_id == project.id, Tile.role == role, Tile.state == "labelled")
    current = current.where(Label.source != "machine") if role == "evaluation" else current
    current = current if among is None else current.where(Label.id.in_(among))
    labels = [
        one
        for one in db.execute(current.order_by(Tile.scene_id, Tile.id))
        if one.tile_id not in without_tiles
    ]
    by_stratum = stratum_weights(db, project_id=project.id) if role == "evaluation" else {}
    weights = np.array(
        [1.0 if label.sample_position is None else by_stratum[label.stratum] for label in labels]
    )
    label_ids = [label.id for label in labels]
    digest = hashlib.sha256(np.array([len(project.classes), *label_ids]).tobytes() + weights.tobytes())

    scenes, scene_ids = [], sorted({label.scene_id for label in labels})
    by_scene = groupby(labels, key=lambda label: label.scene_id)
    for (scene_id, grouped), stored in zip(by_scene, tiles.load_each(db, scene_ids=scene_ids), strict=True):
        own = list(grouped)
        rows = np.searchsorted(stored.ids, [label.tile_id for label in own])
        drawn = db.scalars(objects.in_scene(scene_id)).all() if project.kind == "objects" else []
        # An object of a held-out block must not reach training, even as something to paste.
        seen = [drawn[place] for place in np.unique(objects.reached(drawn, stored.windows[rows])[0])]
        digest.update(repr([(one.id, one.revision) for one in seen]).encode())
        scenes.append(
            LabelledScene(
                scene=for_learning(files, db.get_one(Scene, scene_id), stored.windows),
                tiles=rows,
                asked=np.array([[name in label.classes for name in project.classes] for label in own]),
                changed=np.array([label.answer == "changed" for label in own]),
                objects=[
                    object_mask(project.classes.index(one.class_name), one.outline, is_box=one.is_box)
                    for one in seen
                ],
            )
        )
    tile_ids = [label.tile_id for label in labels]
    return LabelSet(scenes, scene_ids, label_ids, tile_ids, weights, digest.hexdigest()[:32])
