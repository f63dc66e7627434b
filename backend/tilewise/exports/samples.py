"""Complete tiles as training code takes them: each with its split, its images and its part of the objects."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from tilewise.exchange.names import Window, tile_stem
from tilewise.exports import geotiffs
from tilewise.exports.features import Feature
from tilewise.exports.snapshot import SceneLabels, Snapshot
from tilewise.exports.terms import Split
from tilewise.raster.outlines import polygonal, rasterise
from tilewise.raster.reader import SceneReader

OF_TILE = ("scene", "site", "x", "y", "width", "height", "source", "labelled_by", "labelled_at")
"""The properties that go with a sample."""


@dataclass(frozen=True)
class Sample:
    scene: SceneLabels
    tile: Feature
    objects: list[Feature]
    """Whole, in scene pixels."""

    @property
    def window(self) -> Window:
        tile = self.tile.properties
        return tile["x"], tile["y"], tile["width"], tile["height"]

    @property
    def stem(self) -> str:
        return tile_stem(self.scene.stem, self.window)

    @property
    def split(self) -> Split:
        return split_of(self.tile)

    @property
    def has_boxes(self) -> bool:
        return any(one.properties["is_box"] for one in self.objects)

    def parts(self) -> list[Feature]:
        """What lies in the tile of each object that has a pixel there, in scene pixels."""
        outlines = np.array([one.outline for one in self.objects], object)
        for place in np.flatnonzero(~shapely.covers(self.tile.outline, outlines)):
            outlines[place] = polygonal(outlines[place] & self.tile.outline)
        # Most hold the centre of the pixel at their middle, which spares rasterising them.
        bounds = shapely.bounds(outlines)
        sure = shapely.contains_xy(outlines, *(np.floor((bounds[:, :2] + bounds[:, 2:]) / 2) + 0.5).T)
        return [
            Feature(outline, one.properties)
            for outline, one, has_pixel in zip(outlines, self.objects, sure, strict=True)
            if has_pixel or rasterise(outline)[2].any()
        ]

    def parts_from_corner(self) -> list[Feature]:
        """The same, in the tile's pixels."""
        parts = self.parts()
        moved = shapely.transform([part.outline for part in parts], lambda points: points - self.window[:2])
        return [Feature(outline, part.properties) for outline, part in zip(moved, parts, strict=True)]

    def write_picture(self, folder: Path) -> Path:
        """In 8-bit RGB, as analysts and Tilewise's models see it."""
        (pixels,) = SceneReader(self.scene.paths, self.scene.raster).read(*self.window)
        path = self.path_in(folder / "images", ".png")
        Image.fromarray(pixels.transpose(1, 2, 0)).save(path, compress_level=1)
        return path

    def write_rasters(self, folder: Path) -> dict[str, Path]:
        """Each date's bands, with their own values and their place on the ground."""
        homes = (
            {"before": "images/before", "after": "images/after"}
            if self.scene.paths[1:]
            else {"image": "images"}
        )
        paths = {name: self.path_in(folder / home, ".tif") for name, home in homes.items()}
        for date, (path, stored) in enumerate(zip(paths.values(), self.scene.paths, strict=True)):
            geotiffs.copy_window(path, self.scene.raster, self.window, stored=stored, date=date)
        return paths

    def path_in(self, folder: Path, suffix: str) -> Path:
        (folder / self.split).mkdir(parents=True, exist_ok=True)
        return folder / self.split / f"{self.stem}{suffix}"


def split_of(tile: Feature) -> Split:
    """As the project's own models use it, so that no held-out ground reaches `train`."""
    role, source = tile.properties["role"], tile.properties["source"]
    return "train" if role == "pool" else "val" if role == "evaluation" and source != "machine" else "unused"


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    for scene in snapshot.scenes():
        for done, (tile, objects) in enumerate(zip(scene.tiles, scene.reaching, strict=True)):
            scene.progress(done / len(scene.tiles))
            if snapshot.is_complete(tile):
                yield Sample(scene, tile, objects)
