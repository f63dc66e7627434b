"""A project's labels at one moment, read a scene at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import shapely
from sqlalchemy import LargeBinary, select, type_coerce
from sqlalchemy.orm import Session

from tilewise.accounts.tables import User
from tilewise.exports.features import Feature, Features, Fields
from tilewise.exports.stems import scene_stems
from tilewise.exports.terms import Layer
from tilewise.files import FileStore
from tilewise.imagery.scenes import raster_paths
from tilewise.imagery.tables import Scene, Tile
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.tables import Label, SceneObject
from tilewise.projects.tables import Project
from tilewise.raster.description import SceneDescription
from tilewise.raster.overlap import boxes

SCENE_FIELDS: Fields = {"scene": str, "site": str, "acquired_at": datetime}
_STANDING: Fields = {"role": str, "revision": int, "source": str, "labelled_by": str, "labelled_at": datetime}
_WINDOW: Fields = dict.fromkeys(["x", "y", "width", "height"], int)
_ANSWER: Fields = {"answer": str, "skip_reason": str, "classes": list, "objects": int, "tile_id": int}
FIELDS: dict[Layer, Fields] = {
    "objects": {**SCENE_FIELDS, "class": str, "object_id": str, "is_box": bool, **_STANDING},
    "tiles": {**SCENE_FIELDS, **_WINDOW, **_ANSWER, **_STANDING},
}

_PROVENANCE = (Tile.role, Label.source, User.name.label("labelled_by"), Label.created_at.label("labelled_at"))


@dataclass(frozen=True)
class SceneLabels:
    stem: str
    raster: SceneDescription
    paths: Sequence[Path]
    objects: Sequence[Feature]
    tiles: Sequence[Feature]
    """Those with an answer or a skip."""
    progress: Callable[[float], None]
    """To tell how much of this scene has been written."""

    @cached_property
    def reaching(self) -> list[list[Feature]]:
        """For each tile, the objects that share some area with it."""
        outlines, windows = (
            np.array([one.outline for one in own], object) for own in (self.objects, self.tiles)
        )
        pairs = shapely.STRtree(outlines).query(windows, "intersects")
        pairs = pairs[:, ~shapely.touches(windows[pairs[0]], outlines[pairs[1]])]
        found: list[list[Feature]] = [[] for _ in self.tiles]
        for tile, place in sorted(pairs.T.tolist()):
            found[tile].append(self.objects[place])
        return found

    def layer(self, name: Layer) -> Features:
        if name == "objects":
            return Features(self.raster, self.objects)
        counted = [
            Feature(tile.outline, tile.properties | {"objects": len(objects)})
            for tile, objects in zip(self.tiles, self.reaching, strict=True)
        ]
        return Features(self.raster, counted)


@dataclass(frozen=True)
class Snapshot:
    project: Project
    classes: Sequence[str]
    """Those to export."""
    on_earth: bool
    """Whether any scene is georeferenced."""
    scenes: Callable[[], Iterator[SceneLabels]]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """From 1, and the same in every export of the project."""
        return {name: n for n, name in enumerate(self.project.classes, start=1) if name in self.classes}

    @property
    def layers(self) -> list[Layer]:
        """The main one first."""
        return ["objects", "tiles"] if self.project.kind == "objects" else ["tiles"]

    def is_complete(self, tile: Feature) -> bool:
        """Whether what is not marked in it is known to be background."""
        return tile.properties["answer"] != "skipped" and set(self.classes) <= set(tile.properties["classes"])


def take(
    db: Session,
    files: FileStore,
    *,
    project: Project,
    classes: Sequence[str] | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> Snapshot:
    """Good for as long as `db`, which is a reading transaction."""
    wanted = classes or project.classes
    ready = select(Scene).filter_by(project_id=project.id).where(Scene.tile_count > 0)
    every = db.scalars(ready.order_by(Scene.id)).all()
    begun = set(
        db.scalars(select(Tile.scene_id).join(Label).where(Label.project_id == project.id).distinct())
    )
    named = zip(every, scene_stems([scene.name for scene in every]), strict=True)
    labelled = [(scene, stem) for scene, stem in named if scene.id in begun]

    def report(done: int, share: float) -> None:
        progress((done + share) / len(labelled))

    def scenes() -> Iterator[SceneLabels]:
        for done, (scene, stem) in enumerate(labelled):
            report(done, 0)
            objects, tiles = read_objects(db, scene, classes=wanted), read_tiles(db, scene)
            for _, tile in tiles:  # or else it would read as empty of the classes that are left out
                tile["classes"] = [name for name in tile["classes"] if name in wanted]
            paths = raster_paths(files, scene)
            yield SceneLabels(stem, scene.raster, paths, objects, tiles, partial(report, done))

    return Snapshot(project, wanted, any(scene.radius is not None for scene in every), scenes)


def scene_properties(scene: Scene) -> dict[str, object]:
    return {"scene": scene.name, "site": scene.site, "acquired_at": scene.acquired_at}


def read_objects(db: Session, scene: Scene, *, classes: Sequence[str]) -> list[Feature]:
    named = (SceneObject.class_name.label("class"), SceneObject.is_box, SceneObject.revision)
    rows = select(
        type_coerce(SceneObject.outline, LargeBinary), SceneObject.id, *named, *_PROVENANCE
    ).select_from(SceneObject)
    rows = rows.join(Label).join(Tile).outerjoin(User).where(SceneObject.scene_id == scene.id)
    rows = rows.where(~SceneObject.removed, SceneObject.class_name.in_(classes))
    about = scene_properties(scene)
    result = db.connection().execute(rows.order_by(Label.id, SceneObject.id))
    names, found = list(result.keys())[2:], result.all()
    return [
        Feature(outline, about | {"object_id": str(object_id)} | dict(zip(names, values, strict=True)))
        for outline, (_, object_id, *values) in zip(
            shapely.from_wkb([row[0] for row in found]), found, strict=True
        )
    ]


def read_tiles(db: Session, scene: Scene) -> list[Feature]:
    named = (Tile.x, Tile.y, Tile.width, Tile.height, Label.answer, Label.skip_reason, Label.classes)
    rows = select(*named, Tile.id.label("tile_id"), Tile.revision, *_PROVENANCE).select_from(Tile)
    rows = rows.join(Label, IS_CURRENT).outerjoin(User)
    rows = rows.where(Tile.scene_id == scene.id, Tile.state != "unlabelled")
    about = scene_properties(scene)
    found = [about | row._asdict() for row in db.connection().execute(rows.order_by(Tile.id))]
    windows = np.array([[tile[side] for side in _WINDOW] for tile in found], np.int64).reshape(-1, 4)
    return list(map(Feature, boxes(windows), found))
