"""Labels as GeoJSON (RFC 7946), streamed from one snapshot."""

import json
from collections.abc import Iterator
from typing import Any, Literal

import shapely
from shapely.geometry import mapping
from shapely.geometry.base import BaseGeometry
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.accounts.tables import User
from tilewise.database import Database
from tilewise.imagery.tables import Scene, Tile
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.tables import Label, SceneObject
from tilewise.projects.tables import Project
from tilewise.raster.georeference import to_lonlat

Layer = Literal["objects", "tiles"]
Feature = tuple[BaseGeometry, dict[str, Any]]

FEATURES_AT_ONCE = 5000

_PROVENANCE = (Label.source, User.name.label("labelled_by"), Label.created_at.label("labelled_at"))


def export(database: Database, *, project_id: int, layer: Layer | None) -> Iterator[str]:
    """In longitude and latitude, unless no scene is georeferenced."""
    with database.reading() as db:
        project = db.get_one(Project, project_id)
        layer = layer or ("objects" if project.kind == "objects" else "tiles")
        scenes = db.scalars(select(Scene).filter_by(project_id=project_id).where(Scene.tile_count > 0)).all()
        on_earth = any(scene.radius is not None for scene in scenes)
        space = (
            "longitude and latitude" if on_earth else "scene pixels, with y down: no scene is georeferenced"
        )
        head = {"type": "FeatureCollection", "name": f"{project.name} {layer}", "coordinate_space": space}
        yield json.dumps(head)[:-1] + ', "features": ['
        separator = "\n"
        for scene in sorted(scenes, key=lambda scene: scene.id):
            for features in _objects(db, scene) if layer == "objects" else _tiles(db, scene):
                yield separator + ",\n".join(_encode(features, scene, on_earth=on_earth))
                separator = ",\n"
        yield "\n]}\n"


def _objects(db: Session, scene: Scene) -> Iterator[list[Feature]]:
    named = (SceneObject.id.label("object_id"), SceneObject.class_name.label("class"), SceneObject.revision)
    rows = select(SceneObject.outline, *named, Tile.role, *_PROVENANCE).select_from(SceneObject)
    rows = (
        rows.join(Label)
        .join(Tile)
        .outerjoin(User)
        .where(SceneObject.scene_id == scene.id, ~SceneObject.removed)
    )
    for part in db.execute(rows.order_by(Label.id, SceneObject.id)).mappings().partitions(FEATURES_AT_ONCE):
        yield [(row["outline"], {key: row[key] for key in row if key != "outline"}) for row in part]


def _tiles(db: Session, scene: Scene) -> Iterator[list[Feature]]:
    named = (Tile.id.label("tile_id"), Tile.x, Tile.y, Tile.width, Tile.height, Tile.revision, Tile.role)
    rows = select(*named, Label.answer, Label.skip_reason, Label.classes, *_PROVENANCE).select_from(Tile)
    rows = rows.join(Label, IS_CURRENT).outerjoin(User).where(Tile.scene_id == scene.id)
    for part in db.execute(rows.order_by(Tile.id)).partitions(FEATURES_AT_ONCE):
        yield [(shapely.box(t.x, t.y, t.x + t.width, t.y + t.height), t._asdict()) for t in part]


def _encode(features: list[Feature], scene: Scene, *, on_earth: bool) -> Iterator[str]:
    raster, geometries = scene.raster, [geometry for geometry, _ in features]
    placed = to_lonlat(geometries, raster) if raster.georeferenced else geometries
    for geometry, (_, properties) in zip(placed, features, strict=True):
        properties |= {
            "labelled_at": properties["labelled_at"].isoformat(),
            "scene": scene.name,
            "site": scene.site,
        }
        feature = {"type": "Feature", "geometry": mapping(geometry), "properties": properties}
        if on_earth and not raster.georeferenced:  # pixels among degrees would land somewhere wrong
            properties["pixel_geometry"], feature["geometry"] = feature["geometry"], None
        yield json.dumps(feature, default=str)
