"""Label Studio's JSON export (labelstud.io/guide/task_format). Its coordinates are percentages."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any
from urllib.parse import unquote

import numpy as np
import shapely
from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError
from shapely import MultiPolygon, affinity

from tilewise.errors import InvalidInputError
from tilewise.exchange.documents import first_fault
from tilewise.exchange.formats.answers import add_answer, parse_answer
from tilewise.exchange.formats.drawn import Drawn, truth_of
from tilewise.exchange.frames import Frame, Target
from tilewise.exchange.joining import join_touching
from tilewise.exchange.names import suffix_of
from tilewise.exchange.reading import Reading
from tilewise.exchange.repair import MAX_POINTS, TOO_MANY_POINTS, mended
from tilewise.exchange.run_lengths import brush_runs, outline_of_runs
from tilewise.exchange.truth import Entry, Truth
from tilewise.raster.naming import IMAGE_SUFFIXES

_UNNAMED = "unnamed"
_NOT_REGIONS = {"choices", "textarea", "rating", "number", "taxonomy", "datetime", "relation"}

_Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e4, le=1e4)]


class _Shape(BaseModel):
    points: list[tuple[_Number, _Number]] | None = None
    rle: list[int] | None = None
    x: _Number = 0
    y: _Number = 0
    width: _Number | None = None
    height: _Number | None = None
    radius_x: _Number | None = Field(default=None, alias="radiusX")
    radius_y: _Number | None = Field(default=None, alias="radiusY")
    rotation: _Number = 0


class _Result(BaseModel):
    id: str | int | None = None
    type: str = ""
    original_width: int | None = None
    original_height: int | None = None
    value: dict[str, Any] = {}

    @property
    def category(self) -> str:
        labels = (
            names for key, names in self.value.items() if key.endswith("labels") and isinstance(names, list)
        )
        return str(next((names[0] for names in labels if names), _UNNAMED))


class _Annotation(BaseModel):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None

    @property
    def regions(self) -> list[_Result]:
        """A shape and its label may be two results with one id."""
        merged: dict[object, _Result] = {}
        for place, result in enumerate(self.result):
            if result.type not in _NOT_REGIONS:
                merged.setdefault(result.id or (place,), result).value.update(result.value)
        return list(merged.values())


class _Task(BaseModel):
    data: dict[str, Any]
    annotations: list[_Annotation] = Field(
        default=[], validation_alias=AliasChoices("annotations", "completions")
    )

    @property
    def image(self) -> str | None:
        """The file's name in an address, which is never followed."""
        values = [self.data.get("image"), self.data.get("after"), *self.data.values()]
        addresses = (
            one.partition("?d=")[2] or one.partition("?")[0] for one in values if isinstance(one, str)
        )
        return next(
            (unquote(one).rpartition("/")[2] for one in addresses if suffix_of(one) in IMAGE_SUFFIXES), None
        )


def label_studio_entries(content: list[Any], *, file: str, reading: Reading) -> list[Entry]:
    try:
        tasks = TypeAdapter(list[_Task]).validate_python(content)
    except ValidationError as error:
        raise InvalidInputError(
            f"{file} is a list, but not of Label Studio's tasks ({first_fault(error)}). "
            "Export JSON from Label Studio, not JSON-MIN; or COCO annotations, not results."
        ) from error
    chosen = []
    for number, task in enumerate(tasks, start=1):
        name, done = f"task {number} of {file}", [one for one in task.annotations if not one.was_cancelled]
        if not task.image:
            reading.leave_out(name, "Its data names no image file.")
        elif not done:
            reading.leave_out(task.image, "It was skipped or never annotated. Predictions are not labels.")
        else:
            chosen.append(
                (task.image, name, max(done[::-1], key=lambda one: (one.ground_truth, one.updated_at or "")))
            )
        if len(done) > 1:
            reading.note("Of a task's several annotations, its ground truth or else its latest is taken.")
    categories = [region.category for *_, annotation in chosen for region in annotation.regions]
    class_of = reading.classes_of(categories, unnamed=set(categories) == {_UNNAMED})
    return [
        Entry(image, "Label Studio", partial(_read, annotation, name, class_of, reading))
        for image, name, annotation in chosen
    ]


def _read(
    annotation: _Annotation, task: str, class_of: dict[str, str], reading: Reading, target: Target
) -> Truth:
    regions = annotation.regions
    size = next(((one.original_width, one.original_height) for one in regions), (None, None))
    frame, drawn = target.frame(width=size[0], height=size[1]), []
    for number, region in enumerate(regions, start=1):
        name = f"Region {number} of {task}"
        if class_name := class_of.get(region.category):
            try:
                drawn += [Drawn(name, class_name, *shape) for shape in _shapes(region.value, frame)]
            except InvalidInputError as error:
                drawn.append(Drawn(name, class_name, fault=str(error)))
        elif region.category == _UNNAMED:
            drawn.append(
                Drawn(name, "", fault=f"It has no label. Give it one, or map {_UNNAMED} to a class.")
            )
    truth = truth_of(drawn, frame, set(class_of.values()), reading)
    if not regions and (
        choices := [one.value.get("choices") for one in annotation.result if one.type == "choices"]
    ):
        truth.grounds.clear()
        words = [word for chosen in choices if isinstance(chosen, list) for word in chosen]
        answers = [answer for word in words if (answer := parse_answer(word)) is not None]
        try:
            if len(set(answers)) != 1:
                raise InvalidInputError(
                    f"Its choices, {str(words)[:80]}, are not one answer such as changed or empty."
                )
            add_answer(truth, target.ground, answers[0], target, reading)
        except InvalidInputError as error:
            reading.leave_out(task.capitalize()[0] + task[1:], error)
    return truth


def _shapes(value: dict[str, Any], frame: Frame) -> Iterator[tuple[MultiPolygon, bool]]:
    """Each object of a region, and whether it is a box."""
    if isinstance(value.get("points"), list) and len(value["points"]) > MAX_POINTS:
        raise InvalidInputError(TOO_MANY_POINTS)
    try:
        shape = _Shape.model_validate(value)
    except ValidationError as error:
        raise InvalidInputError(f"It is faulty ({first_fault(error)}). Export it again.") from error
    scale = np.array([frame.width, frame.height]) / 100
    x, y = scale * (shape.x, shape.y)
    if shape.rle is not None:
        painted = outline_of_runs(
            brush_runs(shape.rle), width=frame.width, height=frame.height, by_column=False
        )
        parts = list(painted.geoms) or [painted]
        yield from ((whole, False) for _, whole in join_touching(parts, [0] * len(parts)))
    elif shape.points and len(shape.points) >= 3:
        yield mended(shapely.polygons((scale * shape.points).round(6))), False
    elif shape.width is not None and shape.height is not None:
        width, height = scale * (shape.width, shape.height)
        yield mended(affinity.rotate(shapely.box(x, y, x + width, y + height), shape.rotation, (x, y))), True
    elif shape.radius_x is not None and shape.radius_y is not None:
        ellipse = affinity.scale(shapely.Point(x, y).buffer(1), *scale * (shape.radius_x, shape.radius_y))
        yield mended(affinity.rotate(ellipse, shape.rotation, (x, y))), False
    else:
        raise InvalidInputError("It is a point, or another kind of region with no area. Outline it.")
