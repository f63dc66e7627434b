"""Labels as a self-contained STAC collection: for each tile an item of imagery, and a label item."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

import shapely
from pydantic_core import to_json
from pystac import Asset, Collection, Extent, Item, Link, MediaType, SpatialExtent, TemporalExtent
from shapely.geometry import mapping

from tilewise.exports import geojson
from tilewise.exports.features import Feature, Features
from tilewise.exports.samples import OF_TILE, Sample, samples
from tilewise.exports.snapshot import Snapshot

COLLECTION = "labels"
LABEL_EXTENSION = "https://stac-extensions.github.io/label/v1.0.1/schema.json"

_WORLD = [-180.0, -90.0, 180.0, 90.0]


def write(snapshot: Snapshot, folder: Path) -> None:
    links, boxes, moments = [Link("root", "./collection.json", MediaType.JSON)], [], []
    for sample in samples(snapshot):
        imagery = _imagery(sample, folder)
        for item in (imagery, _labels(snapshot, sample, folder, source=imagery)):
            item.add_links(
                [Link(rel, "../collection.json", MediaType.JSON) for rel in ("root", "parent", "collection")]
            )
            _save(item, folder / "items" / f"{item.id}.json")
            links.append(Link("item", f"./items/{item.id}.json", MediaType.GEOJSON))
        boxes += [imagery.bbox] if imagery.bbox else []
        moments.append(imagery.datetime)
    known = [moment for moment in moments if moment]
    times = TemporalExtent([[min(known, default=snapshot.project.created_at), max(known, default=None)]])
    name = snapshot.project.name
    collection = Collection(COLLECTION, f"The labels of {name}.", Extent(_extent(boxes), times), title=name)
    collection.links = links
    _save(collection, folder / "collection.json")


def _imagery(sample: Sample, folder: Path) -> Item:
    item = _item(sample, "imagery")
    # Named by id, since hrefs are URLs to some readers and paths to others.
    for name, path in sample.write_rasters(folder).items():
        path = path.rename(path.with_name(f"{sample.tile.properties['tile_id']}.tif"))
        item.add_asset(name, Asset(_href(path, folder), media_type=MediaType.GEOTIFF, roles=["data"]))
    return item


def _labels(snapshot: Snapshot, sample: Sample, folder: Path, *, source: Item) -> Item:
    item = _item(sample, "labels")
    if snapshot.project.kind == "objects":
        key, task, classes, features = "class", "segmentation", list(snapshot.classes), sample.parts()
    else:
        key, task, classes, features = "answer", "classification", ["unchanged", "changed"], [sample.tile]
    counts = Counter(feature.properties[key] for feature in features)
    item.stac_extensions.append(LABEL_EXTENSION)
    item.properties |= {
        "label:description": f"Complete for {', '.join(snapshot.classes)} within the tile.",
        "label:type": "vector",
        "label:properties": [key],
        "label:classes": [{"name": key, "classes": classes}],
        "label:tasks": [task],
        "label:methods": ["automated" if sample.tile.properties["source"] == "machine" else "manual"],
        "label:overviews": [
            {"property_key": key, "counts": [{"name": n, "count": counts[n]} for n in classes]}
        ],
    }
    path = sample.path_in(folder / "labels", "").with_name(f"{sample.tile.properties['tile_id']}.geojson")
    raster = sample.scene.raster
    geojson.write(path, [Features(raster, features)], name=item.id, on_earth=raster.georeferenced)
    roles = ["labels", "labels-vector"]
    item.add_asset("labels", Asset(_href(path, folder), media_type=MediaType.GEOJSON, roles=roles))
    applies = {"label:assets": list(source.assets)}
    item.add_link(Link("source", f"./{source.id}.json", MediaType.GEOJSON, extra_fields=applies))
    return item


def _item(sample: Sample, contents: str) -> Item:
    tile, raster = sample.tile.properties, sample.scene.raster
    properties: dict[str, Any] = {f"tilewise:{key}": tile[key] for key in OF_TILE}
    properties |= {"title": sample.stem, "tilewise:split": sample.split}
    moment: datetime = tile["acquired_at"] or tile["labelled_at"]
    notes = [
        *([] if tile["acquired_at"] else ["The scene has no date, so `datetime` is that of the label."]),
        *([] if raster.georeferenced else ["The scene has no georeferencing, so labels are in its pixels."]),
    ]
    properties |= {"description": " ".join(notes)} if notes else {}
    (ground,) = Features(raster, [sample.tile]).placed()
    geometry, bbox = (mapping(ground.outline), _bbox(ground)) if raster.georeferenced else (None, None)
    return Item(f"{contents}-{tile['tile_id']}", geometry, bbox, moment, properties, collection=COLLECTION)


def _bbox(ground: Feature) -> list[float]:
    """Across the antimeridian, west is the greater (RFC 7946, 5.2)."""
    west, south, east, north = ground.outline.bounds
    if east - west > 180:
        bounds = shapely.bounds(shapely.get_parts(ground.outline))
        west, east = float(bounds[:, 0].max()), float(bounds[:, 2].min())
    return [west, south, east, north]


def _extent(boxes: list[list[float]]) -> SpatialExtent:
    wests, souths, easts, norths = zip(*boxes or [_WORLD], strict=True)
    crosses = any(west > east for west, east in zip(wests, easts, strict=True))
    west, east = (-180.0, 180.0) if crosses else (min(wests), max(easts))
    return SpatialExtent([[west, min(souths), east, max(norths)]])


def _href(path: Path, folder: Path) -> str:
    return f"../{path.relative_to(folder).as_posix()}"


def _save(stac: Item | Collection, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(to_json(stac.to_dict(include_self_link=False, transform_hrefs=False)))
