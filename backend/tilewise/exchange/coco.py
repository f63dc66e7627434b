"""Reading COCO instance annotations (cocodataset.org/#format-data)."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

import numpy as np
import shapely
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from shapely import MultiPolygon

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.exchange.documents import first_fault, read_json
from tilewise.exchange.repair import MAX_POINTS, TOO_MANY_POINTS, mended
from tilewise.exchange.run_lengths import coco_runs, outline_of_runs
from tilewise.raster.outlines import MAX_COORDINATE, clipped
from tilewise.raster.source import MAX_SIDE, Source

_Id = int | str
_Name = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]  # no database stores a NUL
_Side = Annotated[int, Field(ge=0, le=MAX_SIDE)]
_Coordinate = Annotated[float, Field(allow_inf_nan=False, ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Polygons = TypeAdapter(list[list[_Coordinate]])
_Box = TypeAdapter(tuple[_Coordinate, _Coordinate, _Coordinate, _Coordinate])


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class _Category(_Record):
    id: _Id
    name: _Name


class _Image(_Record):
    id: _Id
    file_name: _Name
    width: _Side | None = None
    height: _Side | None = None


class _Annotation(_Record):
    id: _Id | None = None
    image_id: _Id
    category_id: _Id
    segmentation: Any = None
    bbox: Any = None
    object_id: _Id | None = None


class _Document(_Record):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


_Listed = TypeVar("_Listed", _Category, _Image)


class _RunLengths(_Record):
    size: tuple[_Side, _Side]
    """Height, then width."""
    counts: list[int] | str


@dataclass(frozen=True)
class CocoAnnotation:
    category: str
    name: str
    """Says which annotation this is, in messages."""
    _record: _Annotation = field(repr=False)
    _image: _Image = field(repr=False)

    @property
    def is_box(self) -> bool:
        return self._record.segmentation in (None, [], [[]], {}, "")

    @property
    def object_id(self) -> str | None:
        """Shared by the parts of one object in several tiles' images."""
        return None if self._record.object_id is None else str(self._record.object_id)

    def outline(self) -> MultiPolygon:
        """In the image's pixels, and clipped to it if the file gives its size."""
        segmentation = self._record.segmentation
        try:
            if self.is_box:
                x, y, width, height = _Box.validate_python(self._record.bbox)
                outline = MultiPolygon([shapely.box(x, y, x + max(width, 0), y + max(height, 0))])
            elif isinstance(segmentation, dict):
                outline = self._from_run_lengths(_RunLengths.model_validate(segmentation))
            else:
                outline = _from_polygons(_Polygons.validate_python(segmentation))
        except ValidationError as error:
            raise InvalidInputError(
                f"It has a faulty {'bbox' if self.is_box else 'segmentation'} ({first_fault(error)}). "
                "Give polygons as [[x, y, x, y, …]], run lengths as size and counts, "
                "or a box as [x, y, width, height]."
            ) from error
        width, height = self._image.width or MAX_SIDE, self._image.height or MAX_SIDE
        left, top, right, bottom = outline.bounds
        if outline.area and (min(left, top) < 0 or right > width or bottom > height):
            outline = clipped(outline, width=width, height=height)
        if outline.area == 0:
            raise InvalidInputError("It has no area inside its image. Redraw or remove it.")
        return outline

    def _from_run_lengths(self, encoded: _RunLengths) -> MultiPolygon:
        height, width = encoded.size
        if (self._image.width or width, self._image.height or height) != (width, height):
            raise InvalidInputError(
                f"It has a mask of {width} × {height} pixels, but its image is "
                f"{self._image.width} × {self._image.height}. Give the mask's size as [height, width]."
            )
        counts = coco_runs(encoded.counts) if isinstance(encoded.counts, str) else encoded.counts
        return outline_of_runs(counts, width=width, height=height, by_column=True)


def _from_polygons(polygons: list[list[float]]) -> MultiPolygon:
    if any(len(numbers) % 2 for numbers in polygons):
        raise InvalidInputError(
            "It has a polygon with an odd count of numbers. Give an x and a y for each point."
        )
    if sum(map(len, polygons)) > 2 * MAX_POINTS:
        raise TooLargeError(TOO_MANY_POINTS)
    parts = [shapely.polygons(np.reshape(numbers, (-1, 2))) for numbers in polygons if len(numbers) >= 6]
    outline = shapely.multipolygons(parts) if parts else MultiPolygon()
    return outline if outline.is_valid else mended(outline)


@dataclass(frozen=True)
class CocoImage:
    file_name: str
    width: int | None
    height: int | None
    annotations: list[CocoAnnotation]


@dataclass(frozen=True)
class CocoFile:
    categories: list[str]
    images: list[CocoImage]


def read_coco(source: Source) -> CocoFile:
    return parse_coco(read_json(source), file=source.name)


def parse_coco(content: Any, *, file: str) -> CocoFile:
    document = _parse(content, file)
    categories = _by_id(document.categories, f"{file} has two categories")
    images = _by_id(document.images, f"{file} has two images")
    annotations: dict[str, list[CocoAnnotation]] = {key: [] for key in images}
    for position, record in enumerate(document.annotations, start=1):
        number = f"number {position}" if record.id is None else record.id
        image, category = images.get(str(record.image_id)), categories.get(str(record.category_id))
        if image is None or category is None:
            missing = f"image {record.image_id}" if image is None else f"category {record.category_id}"
            raise InvalidInputError(
                f"Annotation {number} of {file} refers to {missing}, which the file does not list. "
                "List it, or remove the annotation."
            )
        name = f"Annotation {number} of {file} (on {image.file_name})"
        annotations[str(image.id)].append(CocoAnnotation(category.name, name, record, image))
    return CocoFile(
        categories=list(dict.fromkeys(category.name for category in document.categories)),
        images=[
            CocoImage(image.file_name, image.width or None, image.height or None, annotations[key])
            for key, image in images.items()
        ],
    )


def _parse(content: Any, file: str) -> _Document:
    way_out = "Export COCO instance annotations: one object with images, annotations and categories."
    if not isinstance(content, dict):
        raise InvalidInputError(f"{file} is not COCO: it does not hold a JSON object. {way_out}")
    try:
        return _Document.model_validate(content)
    except ValidationError as error:
        raise InvalidInputError(f"{file} is not COCO ({first_fault(error)}). {way_out}") from error


def _by_id(records: list[_Listed], owner: str) -> dict[str, _Listed]:
    """Keyed by text, since some exporters write an id as 1 in one place and as "1" in another."""
    for key, count in Counter(str(record.id) for record in records).items():
        if count > 1:
            raise InvalidInputError(f"{owner} with the id {key}. Give each its own.")
    return {str(record.id): record for record in records}
