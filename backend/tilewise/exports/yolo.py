"""Labels as a YOLO segmentation dataset of tiles."""

from pathlib import Path

import numpy as np
import shapely
import yaml
from numpy.typing import NDArray
from scipy.spatial import KDTree
from shapely import MultiPolygon

from tilewise.exports.samples import samples
from tilewise.exports.snapshot import Snapshot


def write(snapshot: Snapshot, folder: Path) -> None:
    names = list(snapshot.numbers)  # a class that is listed trains as absent wherever it is not outlined
    for sample in samples(snapshot):
        if sample.has_boxes:  # one would train as an outline, or else as background
            continue
        sample.write_picture(folder)
        with sample.path_in(folder / "labels", ".txt").open("w", encoding="ascii", newline="\n") as file:
            for outline, properties in sample.parts_from_corner():
                shares = one_ring(outline) / sample.window[2:]
                numbers = " ".join(
                    f"{share:.10f}".rstrip("0").rstrip(".") for share in shares.ravel().tolist()
                )
                file.write(f"{names.index(properties['class'])} {numbers}\n")
    splits = {split: f"images/{split}" for split in ("train", "val")}
    for images in splits.values():
        (folder / images).mkdir(parents=True, exist_ok=True)
    settings = {**splits, "names": dict(enumerate(names))}
    (folder / "data.yaml").write_text(yaml.safe_dump(settings, sort_keys=False), encoding="ascii")


def one_ring(outline: MultiPolygon) -> NDArray[np.float64]:
    """(points, 2), left open. Holes and islands hang on bridges of no width, each as short as can be."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(outline)))
    path, *others = (shapely.get_coordinates(ring)[:-1] for ring in rings)
    for ring in others:
        distances, nearest = KDTree(path).query(ring)
        entry = int(distances.argmin())
        path = np.vstack(
            [path[: nearest[entry] + 1], ring[entry:], ring[: entry + 1], path[nearest[entry] :]]
        )
    return np.asarray(path)
