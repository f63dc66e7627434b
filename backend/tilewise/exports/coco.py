"""Labels as a COCO dataset of tiles, with one annotation file for each split."""

from contextlib import ExitStack
from itertools import count
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import shapely
from pydantic_core import to_json
from shapely import MultiPolygon

from tilewise.exports.features import Feature
from tilewise.exports.samples import OF_TILE, Sample, samples
from tilewise.exports.snapshot import Snapshot
from tilewise.exports.terms import Split
from tilewise.raster.outlines import rasterise

_OF_OBJECT = ("object_id", "is_box", "source", "labelled_by", "labelled_at")


class _Lists:
    """One split's images and annotations, which wait on disk until both are whole."""

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self._files: dict[str, IO[bytes]] = {
            name: stack.enter_context(TemporaryFile(dir=folder))  # noqa: SIM115
            for name in ("images", "annotations")
        }

    def add(self, name: str, item: dict[str, Any]) -> None:
        file = self._files[name]
        file.write((b",\n" if file.tell() else b"\n") + to_json(item, ensure_ascii=True))

    def write(self, path: Path, head: dict[str, Any]) -> None:
        with path.open("wb") as joined:
            joined.write(to_json(head, ensure_ascii=True)[:-1])  # pycocotools reads in the system's encoding
            for name, file in self._files.items():
                joined.write(b',"%b":[' % name.encode())
                file.seek(0)
                copyfileobj(file, joined)
                joined.write(b"]")
            joined.write(b"}\n")


def write(snapshot: Snapshot, folder: Path) -> None:
    categories = [{"id": number, "name": name} for name, number in snapshot.numbers.items()]
    head = {"info": {"description": snapshot.project.name}, "licenses": [], "categories": categories}
    with ExitStack() as stack:
        splits: dict[Split, _Lists] = {}
        annotation_ids = count(1)
        for sample in samples(snapshot):
            if sample.split not in splits:
                splits[sample.split] = _Lists(stack, folder)
            lists, tile = splits[sample.split], sample.tile.properties
            image = {"id": tile["tile_id"], "file_name": sample.write_picture(folder).name}
            lists.add("images", image | {key: tile[key] for key in OF_TILE})
            for part in sample.parts_from_corner():
                ids = {"id": next(annotation_ids), "image_id": tile["tile_id"]}
                ids["category_id"] = snapshot.numbers[part.properties["class"]]
                lists.add("annotations", ids | _annotation(sample, part))
        (folder / "annotations").mkdir()
        for split, lists in splits.items():
            lists.write(folder / "annotations" / f"{split}.json", head)


def _annotation(sample: Sample, part: Feature) -> dict[str, Any]:
    outline = part.outline
    left, top, right, bottom = outline.bounds
    return {
        "bbox": [left, top, right - left, bottom - top],
        "area": outline.area,
        "iscrowd": 0,
        "segmentation": [] if part.properties["is_box"] else _segmentation(outline, *sample.window[2:]),
    } | {key: part.properties[key] for key in _OF_OBJECT}


def _segmentation(outline: MultiPolygon, width: int, height: int) -> list[list[float]] | dict[str, list[int]]:
    """COCO's polygons have no holes, so an outline with any goes as run lengths."""
    polygons = shapely.get_parts(outline)
    if not shapely.get_num_interior_rings(polygons).any():
        return [shapely.get_coordinates(polygon)[:-1].ravel().tolist() for polygon in polygons]
    x, y, pixels = rasterise(outline)
    image = np.zeros((height, width), np.bool_)
    image[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels
    changes = np.flatnonzero(np.diff(image.ravel("F"), prepend=False))
    return {"size": [height, width], "counts": np.diff([0, *changes, image.size]).tolist()}
