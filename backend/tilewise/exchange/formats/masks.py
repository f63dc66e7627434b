"""Mask images: on their scene's grid, on that of one window, or georeferenced on any other."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import shapely
from rasterio.crs import CRS
from rasterio.io import DatasetReader
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from tilewise.errors import InvalidInputError
from tilewise.exchange.frames import Frame, Target
from tilewise.exchange.mask_files import MaskFiles, class_tag
from tilewise.exchange.reading import Reading
from tilewise.exchange.repair import as_outlines
from tilewise.exchange.truth import Entry, Ground, Mark, Truth
from tilewise.raster.grid import Grid, near_longitude, pixels_to_lonlat, read_grid
from tilewise.raster.sidecars import Sidecars
from tilewise.raster.source import Source, open_raster

_SAME_GRID = 0.1
"""In pixels, between the corners."""
_POINTS_PER_SIDE = 64

_Place = Callable[[Sequence[BaseGeometry]], list[MultiPolygon]]


def mask_entries(files: MaskFiles, names: dict[int, str], reading: Reading) -> list[Entry]:
    """`names` are those of the values from 1 on; by default those in a mask's tag, or the project's."""
    listed = [names[number] for number in sorted(names) if names[number].strip("_").lower() != "background"]
    return [
        Entry(one.name, "masks", partial(_read, files, one, listed, reading), partial(_footprint, files, one))
        for one in files.masks
    ]


def _footprint(files: MaskFiles, source: Source) -> Polygon | None:
    with open_raster(source) as dataset:
        return read_grid(dataset, files.sidecars(source)).footprint


def _categories(dataset: DatasetReader, listed: list[str], reading: Reading) -> list[str]:
    """Of the values from 1 on. Empty for those that an export of only some classes leaves out."""
    if reading.kind == "change":
        return reading.classes
    tagged = class_tag(dataset)
    last = max((value for value in tagged if value < 255), default=0)
    return listed or [tagged.get(value, "") for value in range(1, last + 1)] or reading.classes


def _grid(dataset: DatasetReader, sidecars: Sidecars, target: Target) -> Grid:
    """A world file seldom comes with a CRS, and is then in its scene's."""
    assumed = target.scene.georeferencing.crs if sidecars.world else None
    return read_grid(dataset, sidecars, crs=CRS.from_wkt(assumed) if assumed else None)


def _read(files: MaskFiles, source: Source, listed: list[str], reading: Reading, target: Target) -> Truth:
    with open_raster(source) as dataset:
        categories = _categories(dataset, listed, reading)
        classes = [reading.class_of(category, count=0) for category in categories if category]
        grid = _grid(dataset, files.sidecars(source), target)
        frame = _frame_of(grid, target)
        place: _Place = frame.place if frame else partial(_by_position, grid, target)
        (ground,) = place([shapely.box(0, 0, grid.width, grid.height)])
        if ground.is_empty:
            raise InvalidInputError("It is georeferenced, and lies off the scene of its name. Check its CRS.")
        mask = files.read(source, dataset)
        if reading.kind == "objects":
            found = mask.objects(classes=len(categories))
            placed = zip(found, place([outline for _, outline in found]), strict=True)
            marked = [(index, outline) for (index, _), outline in placed]
        elif frame:
            rows = target.tree.query(target.ground, predicate="covers")
            changed = rows[mask.changed(frame.windows(target.tiles[rows]))]
            marked = [(0, outline) for outline in as_outlines(target.tree.geometries[changed])]
        else:
            marked = [(0, outline) for outline in place(mask.changed_ground())]
        unknown = place(mask.unlabelled_ground())
        if unknown:
            reading.note(
                "Tiles where a mask has no data stay unlabelled. If its nodata value is the background, "
                "save the mask without one: gdal_translate -a_nodata none."
            )
    marks = [
        Mark(name, outline)
        for index, outline in marked
        if not outline.is_empty and (name := reading.class_of(categories[index] or str(index + 1)))
    ]
    return Truth(marks, [Ground(ground, set(filter(None, classes)))], list(unknown), is_piece=frame is None)


def _frame_of(grid: Grid, target: Target) -> Frame | None:
    """None if the mask is on a grid of its own."""
    if grid.footprint is None or not target.scene.georeferenced:
        return target.frame(width=grid.width, height=grid.height)
    try:
        frame = target.frame(width=grid.width, height=grid.height)
    except InvalidInputError:
        return None
    corners = np.array([[0, 0], [grid.width, 0], [0, grid.height]], dtype=np.float64)
    own = pixels_to_lonlat(corners, grid.georeferencing)
    framed = pixels_to_lonlat(np.column_stack(frame.to_scene @ tuple(corners.T)), target.scene.georeferencing)
    own, framed = (near_longitude(points, own[0, 0]) for points in (own, framed))
    pixel = np.linalg.norm(own[1] - own[0]) / grid.width
    return frame if np.abs(own - framed).max() < _SAME_GRID * pixel else None


def _by_position(grid: Grid, target: Target, outlines: Sequence[BaseGeometry]) -> list[MultiPolygon]:
    if not outlines or grid.footprint is None:
        return []
    middle = grid.footprint.centroid.x
    bending = shapely.segmentize(np.array(outlines), max(grid.width, grid.height) / _POINTS_PER_SIDE)
    lonlat = shapely.transform(
        bending, lambda points: near_longitude(pixels_to_lonlat(points, grid.georeferencing), middle)
    )
    return target.from_lonlat(shapely.make_valid(lonlat, method="structure", keep_collapsed=False))
