"""Labels as mask GeoTIFFs: 0 is background, 1 and up are the classes, and nodata is unlabelled ground."""

from collections.abc import Sequence
from pathlib import Path

from tilewise.exports import geotiffs
from tilewise.exports.features import Feature
from tilewise.exports.geotiffs import UNKNOWN, Coat
from tilewise.exports.samples import samples
from tilewise.exports.snapshot import Snapshot


def write_scene_masks(snapshot: Snapshot, folder: Path) -> None:
    for scene in snapshot.scenes():
        path, coats = folder / "masks" / f"{scene.stem}.tif", _coats(snapshot, scene.tiles, scene.objects)
        geotiffs.write_mask(path, scene.raster, geotiffs.whole(scene.raster), coats, legend=_legend(snapshot))


def write_tile_masks(snapshot: Snapshot, folder: Path) -> None:
    for sample in samples(snapshot):
        sample.write_rasters(folder)
        path, coats = (
            sample.path_in(folder / "masks", ".tif"),
            _coats(snapshot, [sample.tile], sample.objects),
        )
        geotiffs.write_mask(path, sample.scene.raster, sample.window, coats, legend=_legend(snapshot))


def _coats(snapshot: Snapshot, tiles: Sequence[Feature], objects: Sequence[Feature]) -> list[Coat]:
    """Which pixels of a box are its object's is unknown. Where outlines overlap, the smaller shows."""
    ground = [
        (tile.outline, int(tile.properties["answer"] == "changed"))
        for tile in tiles
        if snapshot.is_complete(tile)
    ]
    return ground + [
        (outline, UNKNOWN if properties["is_box"] else snapshot.numbers[properties["class"]])
        for outline, properties in sorted(
            objects, key=lambda o: (not o.properties["is_box"], -o.outline.area)
        )
    ]


def _legend(snapshot: Snapshot) -> dict[int, str]:
    return {number: name for name, number in snapshot.numbers.items()}
