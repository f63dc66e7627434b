"""Reading label files as the import job does, with no database."""

import json
from dataclasses import dataclass, replace

import numpy as np
from rasterio.crs import CRS
from shapely.geometry import mapping

from tilewise.exchange.archives import unpacked
from tilewise.exchange.formats.detection import read_entries
from tilewise.exchange.frames import Target
from tilewise.exchange.matching import Candidate, Scenes, match
from tilewise.exchange.reading import Reading
from tilewise.exchange.schemas import ImportIn
from tilewise.exchange.truth import combined
from tilewise.raster.description import Georeferencing, SceneDescription
from tilewise.raster.source import Source

EAST, NORTH = 500_000, 4_000_000


def scene(*, east=None, date=None, size=(128, 128), placement=None):
    """With `east`, in UTM zone 31 at 1 m, that far from EAST."""
    if east is not None:
        placement = Georeferencing(
            crs=CRS.from_epsg(32631).to_wkt(), transform=(1, 0, EAST + east, 0, -1, NORTH)
        )
    unknown = dict.fromkeys(["metres_per_pixel", "acquired", "lonlat"])
    raster = SceneDescription(
        width=size[0],
        height=size[1],
        georeferenced=bool(placement),
        georeferencing=placement or Georeferencing(),
        dates=(),
        **unknown,
    )
    return Candidate(raster, date)


@dataclass
class Said:
    marks: list
    complete: list[int]
    """The tiles of 64 px, counted row by row, that are complete for the first class."""
    changed: list[int]

    @property
    def bounds(self):
        return sorted(tuple(np.round(mark.outline.bounds, 2).tolist()) for mark in self.marks)


def read(*paths, on=None, kind="objects", classes=("aircraft",), **settings):
    """What is said of each scene, and the record of the reading."""
    on = on or {"field.tif": scene()}
    request = ImportIn(uploads=[1], **{"complete": True} | settings)
    reading = Reading(kind=kind, classes=classes, renamed=request.categories)
    scenes, said = Scenes(on, chosen=request.scenes, every_date=request.every_date), {}
    with unpacked([Source(path, path.name) for path in paths]) as files:
        for name, entries in match(read_entries(files, request, scenes, reading), scenes, reading).items():
            raster = on[name].raster
            corners = [(x, y) for y in range(0, raster.height, 64) for x in range(0, raster.width, 64)]
            windows = [(x, y, min(64, raster.width - x), min(64, raster.height - y)) for x, y in corners]
            target = Target.of(raster, np.array(windows))
            parts = [(entry, replace(target, window=window)) for entry, window in entries]
            truth = combined([(part, entry.read(part)) for entry, part in parts], join=kind == "objects")
            asked = truth.asked(target, classes, complete=request.complete)[:, 0]
            said[name] = Said(
                truth.marks, *(np.flatnonzero(one).tolist() for one in (asked, truth.changed(target)))
            )
    return said, reading


def saved(folder, name, content):
    path = folder / name
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def collection(*features, **members):
    """Takes geometries with their properties."""
    listed = [
        {"type": "Feature", "geometry": one and mapping(one), "properties": own} for one, own in features
    ]
    return {"type": "FeatureCollection", "features": listed} | members
