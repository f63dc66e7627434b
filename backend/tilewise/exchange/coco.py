"""Reading COCO instance annotations (cocodataset.org/#format-data)."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

import numpy as np
import shapely
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from shapely import MultiPolygon, Polygon

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.raster.outlines import MAX_COORDINATE, polygonal, trace
from tilewise.raster.source import MAX_SIDE, Source

MAX_BYTES = 2**29
MAX_RLE_PIXELS = 2**28
"""In the columns that one object spans."""

_MAX_CHARACTERS_PER_RUN = 12

_Id = int | str
_Name = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]  # no database stores a NUL
_Side = Annotated[int, Field(ge=0, le=MAX_SIDE)]
_Coordinate = Annotated[float, Field(allow_inf_nan=False, ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Polygons = TypeAdapter(list[list[_Coordinate]])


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
    iscrowd: bool | None = None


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
    crowd: bool
    name: str
    """Says which annotation this is, in messages."""
    _segmentation: Any = field(repr=False)
    _image: _Image = field(repr=False)

    def outline(self) -> MultiPolygon:
        """In the image's pixels, and clipped to it if the file gives its size."""
        if not self._segmentation:
            raise InvalidInputError(
                f"{self.name} has only a box, and no segmentation. Export it as a polygon or a mask."
            )
        try:
            if isinstance(self._segmentation, dict):
                outline = self._from_run_lengths(_RunLengths.model_validate(self._segmentation))
            else:
                outline = self._from_polygons(_Polygons.validate_python(self._segmentation))
        except ValidationError as error:
            raise InvalidInputError(
                f"{self.name} has a faulty segmentation ({_first_fault(error)}). "
                "Give polygons as [[x, y, x, y, …]], or run lengths as size and counts."
            ) from error
        if outline.area == 0:
            raise InvalidInputError(f"{self.name} has no area inside its image. Redraw or remove it.")
        return outline

    def _from_polygons(self, polygons: list[list[float]]) -> MultiPolygon:
        if any(len(numbers) % 2 for numbers in polygons):
            raise InvalidInputError(
                f"{self.name} has a polygon with an odd count of numbers. Give an x and a y for each point."
            )
        parts = [Polygon(np.reshape(numbers, (-1, 2))) for numbers in polygons if len(numbers) >= 6]
        outline = polygonal(MultiPolygon(parts))
        image = shapely.box(0, 0, self._image.width or MAX_SIDE, self._image.height or MAX_SIDE)
        return outline if image.covers(outline) else polygonal(outline & image)

    def _from_run_lengths(self, encoded: _RunLengths) -> MultiPolygon:
        """Runs go down the columns, and alternate between outside and inside."""
        height, width = encoded.size
        if (self._image.width or width, self._image.height or height) != (width, height):
            raise InvalidInputError(
                f"{self.name} has a mask of {width} × {height} pixels, but its image is "
                f"{self._image.width} × {self._image.height}. Give the mask's size as [height, width]."
            )
        counts = _decompress(encoded.counts) if isinstance(encoded.counts, str) else encoded.counts
        if not counts or min(counts) < 0 or sum(counts) != width * height:
            raise InvalidInputError(
                f"{self.name} has run lengths that do not add up to its {width} × {height} pixels. "
                "Export it again."
            )
        runs = np.cumsum(counts)[: len(counts) // 2 * 2].reshape(-1, 2)
        runs = runs[runs[:, 0] < runs[:, 1]]
        if not len(runs):
            return MultiPolygon()
        left, right = int(runs[0, 0] // height), int(-(-runs[-1, 1] // height))
        if (right - left) * height > MAX_RLE_PIXELS:
            raise TooLargeError(
                f"{self.name} spans {right - left:,} columns of {height:,} pixels; the limit is "
                f"{MAX_RLE_PIXELS:,} pixels. Split it, or export it as polygons."
            )
        lengths = np.diff([left * height, *runs.flat, right * height])
        pixels = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(-1, height).T
        rows = np.flatnonzero(pixels.any(axis=1))
        return trace(left, int(rows[0]), pixels[rows[0] : rows[-1] + 1])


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
    document = _parse(source)
    categories = _by_id(document.categories, f"{source.name} has two categories")
    images = _by_id(document.images, f"{source.name} has two images")
    annotations: dict[str, list[CocoAnnotation]] = {key: [] for key in images}
    for position, record in enumerate(document.annotations, start=1):
        number = f"number {position}" if record.id is None else record.id
        image, category = images.get(str(record.image_id)), categories.get(str(record.category_id))
        if image is None or category is None:
            missing = f"image {record.image_id}" if image is None else f"category {record.category_id}"
            raise InvalidInputError(
                f"Annotation {number} of {source.name} refers to {missing}, which the file does not list. "
                "List it, or remove the annotation."
            )
        name = f"Annotation {number} of {source.name} (on {image.file_name})"
        annotations[str(image.id)].append(
            CocoAnnotation(category.name, bool(record.iscrowd), name, record.segmentation, image)
        )
    return CocoFile(
        categories=list(dict.fromkeys(category.name for category in document.categories)),
        images=[
            CocoImage(image.file_name, image.width or None, image.height or None, annotations[key])
            for key, image in images.items()
        ],
    )


def _parse(source: Source) -> _Document:
    size = source.path.stat().st_size
    if size > MAX_BYTES:
        raise TooLargeError(f"{source.name} is {size:,} bytes; the limit is {MAX_BYTES:,}. Split it.")
    try:
        content = json.loads(source.path.read_bytes())
    except json.JSONDecodeError as error:
        raise InvalidInputError(
            f"{source.name} is not valid JSON ({error.msg}: line {error.lineno}, column {error.colno}). "
            "Export it again as COCO."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{source.name} is not JSON in UTF-8. Export it again as COCO.") from error
    way_out = "Export COCO instance annotations: one object with images, annotations and categories."
    if not isinstance(content, dict):
        raise InvalidInputError(f"{source.name} is not COCO: it does not hold a JSON object. {way_out}")
    try:
        return _Document.model_validate(content)
    except ValidationError as error:
        raise InvalidInputError(f"{source.name} is not COCO ({_first_fault(error)}). {way_out}") from error


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"][:3])
    return f"{place.lstrip('.') or 'as a whole'}: {fault['msg'].lower()}"


def _by_id(records: list[_Listed], owner: str) -> dict[str, _Listed]:
    """Keyed by text, since some exporters write an id as 1 in one place and as "1" in another."""
    for key, count in Counter(str(record.id) for record in records).items():
        if count > 1:
            raise InvalidInputError(f"{owner} with the id {key}. Give each its own.")
    return {str(record.id): record for record in records}


def _decompress(text: str) -> list[int]:
    """COCO's text form of run lengths; empty if it is malformed.

    A character holds five bits of a signed number, lowest first, and a flag that more follow.
    From the fourth on, a number is the difference from the run two before.
    """
    counts: list[int] = []
    value = length = 0
    for character in text:
        code = ord(character) - ord("0")
        if not 0 <= code < 64 or length == _MAX_CHARACTERS_PER_RUN:
            return []
        value |= (code & 0x1F) << 5 * length
        length += 1
        if not code & 0x20:
            if code & 0x10:
                value -= 1 << 5 * length
            counts.append(value + counts[-2] if len(counts) > 2 else value)
            value = length = 0
    return [] if length else counts
