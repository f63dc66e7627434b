"""Asking for an export, and writing it in any format."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import shapely
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError, InvalidInputError
from tilewise.exports import coco, geojson, geopackage, masks, sheets, stac, yolo
from tilewise.exports.samples import Sample, split_of
from tilewise.exports.schemas import ExportIn
from tilewise.exports.snapshot import FIELDS, SceneLabels, Snapshot, take
from tilewise.exports.terms import SUFFIXES, Format, Layer
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.tables import Job
from tilewise.labelling.labels import check_class
from tilewise.labelling.tables import Label
from tilewise.projects.tables import Project
from tilewise.raster.georeference import to_lonlat
from tilewise.service import Service

_FOLDERS: dict[Format, Callable[[Snapshot, Path], None]] = {
    "masks": masks.write_scene_masks,
    "tile-masks": masks.write_tile_masks,
    "coco": coco.write,
    "yolo": yolo.write,
    "stac": stac.write,
}


def request(db: Session, *, project: Project, request: ExportIn) -> Job:
    for name in request.classes or []:
        check_class(project, name)
    if project.kind == "change" and (request.format in ("coco", "yolo") or request.layer == "objects"):
        raise InvalidInputError(
            "A change project has answers for tiles, and no outlines. For training, export tile-masks."
        )
    if request.layer and request.format not in ("geojson", "csv"):
        raise InvalidInputError(f"Only geojson and csv are of one layer. For {request.format}, name none.")
    if not db.scalar(select(exists().where(Label.project_id == project.id))):
        raise ConflictError(f"{project.name} has no labels to export yet.")
    arguments = request.model_dump(mode="json")
    return enqueue(db, project_id=project.id, kind="export", subject=request.format, arguments=arguments)


def stream_geojson(service: Service, *, project_id: int, layer: Layer | None) -> Iterator[bytes]:
    with service.database.reading() as db:
        yield from _as_geojson(take(db, service.files, project=db.get_one(Project, project_id)), layer)


def write(snapshot: Snapshot, request: ExportIn, folder: Path) -> tuple[Path, str]:
    """Into an empty folder. Returns the one file that it made, or else the folder, and a summary."""
    path, found = folder / f"labels{SUFFIXES.get(request.format, '')}", Counter[str]()
    counted = replace(snapshot, scenes=partial(_counting, snapshot, request.format, found))
    match request.format:
        case "geojson":
            with path.open("wb") as file:
                file.writelines(_as_geojson(counted, request.layer))
        case "geopackage":
            _write_geopackage(counted, path)
        case "csv":
            _write_sheet(counted, request.layer or "tiles", path)
        case _:
            _FOLDERS[request.format](snapshot, folder)
            _write_sheet(counted, "tiles", folder / "tiles.csv")
            path = folder
    return path, _summary(found)


def _counting(snapshot: Snapshot, form: Format, found: Counter[str]) -> Iterator[SceneLabels]:
    for scene in snapshot.scenes():
        found.update(objects=len(scene.objects), unplaced=not scene.raster.georeferenced)
        for tile, objects in zip(scene.tiles, scene.reaching, strict=True):
            if tile.properties["answer"] == "skipped":
                found["skipped"] += 1
            elif form in _FOLDERS and not snapshot.is_complete(tile):
                found["incomplete"] += 1
            elif form == "yolo" and Sample(scene, tile, objects).has_boxes:
                found["boxed"] += 1
            else:
                found.update(["tiles", split_of(tile)])
        yield scene


def _summary(found: Counter[str]) -> str:
    """What the export holds, and what it had to leave out."""
    notes = {
        "objects": "Objects: {:,}.",
        "skipped": "Skipped tiles, which are not background: {:,}.",
        "incomplete": "Tiles left out, as their labels do not speak for every class exported: {:,}.",
        "boxed": "Tiles left out, as they hold an object known only by its box: {:,}.",
        "unplaced": "Scenes in pixels, as they have no georeferencing: {:,}.",
    }
    splits = ", ".join(f"{found[name]:,} {name}" for name in ("train", "val", "unused") if found[name])
    head = f"Labelled tiles: {found['tiles']:,} ({splits})." if splits else "Labelled tiles: 0."
    return " ".join([head, *(note.format(found[name]) for name, note in notes.items() if found[name])])


def _as_geojson(snapshot: Snapshot, layer: Layer | None) -> Iterator[bytes]:
    chosen = layer or snapshot.layers[0]
    parts = (scene.layer(chosen) for scene in snapshot.scenes())
    return geojson.encode(parts, name=f"{snapshot.project.name} {chosen}", on_earth=snapshot.on_earth)


def _write_geopackage(snapshot: Snapshot, path: Path) -> None:
    layers = {str(name): FIELDS[name] for name in snapshot.layers}
    with geopackage.create(path, layers, on_earth=snapshot.on_earth) as package:
        for scene in snapshot.scenes():
            for name in snapshot.layers:
                package.add(name, scene.layer(name))


def _write_sheet(snapshot: Snapshot, layer: Layer, path: Path) -> None:
    def rows() -> Iterator[dict[str, Any]]:
        for scene in snapshot.scenes():
            items = scene.layer(layer).items
            centres = shapely.centroid([item.outline for item in items])
            lonlat = [(None, None)] * len(items)
            if scene.raster.georeferenced:
                lonlat = shapely.get_coordinates(to_lonlat(centres, scene.raster)).tolist()
            for item, pixels, ground in zip(
                items, shapely.get_coordinates(centres).tolist(), lonlat, strict=True
            ):
                yield item.properties | dict(zip(where, (*pixels, *ground), strict=True))

    where = ["centre_x", "centre_y", "longitude", "latitude"]
    sheets.write(path, [*FIELDS[layer], *where], rows())
