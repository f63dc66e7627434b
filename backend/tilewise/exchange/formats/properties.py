"""What features' properties say: a scene, a category, an answer. Their names may be in any letter case."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tilewise.errors import InvalidInputError
from tilewise.exchange.formats.answers import parse_answer
from tilewise.exchange.reading import Reading
from tilewise.exchange.vectors import Layer

_MAYBE_CATEGORY = ("label", "class_id", "category_id", "type_id")
"""If they hold numbers. Tools also give every object the same one, or a serial number."""
_CATEGORY = ("class", "class_name", "classname", "category", *_MAYBE_CATEGORY)
_LEAST_SERIES = 10
"""Fewer numbers with no repeat may as well be one object of each category."""
_ANSWER = ("answer", "changed", "change")
_NO_CATEGORY = "(none)"


@dataclass(frozen=True)
class Meanings:
    classes: list[str | None]
    """For each feature that marks something, its class."""
    grounds: dict[int, set[str]]
    """The features that say where labels are complete, and for which classes."""
    asked: set[str]
    """The classes that the layer speaks for."""
    unclassified: set[int] = field(default_factory=set)
    """The features that lack the category which others have, and so may be of any class."""


def column(layer: Layer, *names: str) -> list[object] | None:
    """The values of the first of these properties that any feature has."""
    keys = {key.casefold(): key for key in {key for properties in layer.properties for key in properties}}
    for key in (keys[name.casefold()] for name in names if name.casefold() in keys):
        values = [properties.get(key) for properties in layer.properties]
        values = [None if value == "" or value != value else value for value in values]  # OGR's null is NaN
        if any(value is not None for value in values):
            return values
    return None


def is_tiles(layer: Layer) -> bool:
    """By its name or, since an export may be saved under any, by the ids of its tiles."""
    is_named = layer.name.casefold().replace("-", "_").replace(".", "_").rpartition("_")[2] == "tiles"
    if not layer.properties:
        return is_named
    return column(layer, *_ANSWER) is not None and (is_named or column(layer, "tile_id") is not None)


def is_observed(layer: Layer) -> bool:
    """The ground that predictions cover."""
    return layer.name == "observed" and (not layer.properties or column(layer, "by") is not None)


def is_exported(layer: Layer) -> bool:
    """The objects of an export, which are those of only some tiles."""
    return all(column(layer, name) for name in ("object_id", "revision", "role"))


def numbers_are_categories(layers: Sequence[Layer], reading: Reading) -> bool:
    """For all the layers of an import, since each scene's file may hold only one category."""
    columns = [numbers for layer in layers if (numbers := _numbers(layer, reading))]
    distinct = {number for numbers in columns for number in numbers}
    if any(reading.is_class(_text(number)) for number in distinct):
        return True
    never_repeat = all(len(set(numbers)) == len(numbers) for numbers in columns)
    return len(distinct) > 1 and not (never_repeat and max(map(len, columns)) >= _LEAST_SERIES)


def meanings(
    layer: Layer, reading: Reading, *, class_property: str | None, by_default: bool, by_number: bool
) -> Meanings:
    """`by_default` is whether features with no category may be taken for a project's only class."""
    if is_tiles(layer):
        return _answers(layer, column(layer, *_ANSWER) or [], reading)
    if is_observed(layer):
        grounds = dict(enumerate(map(reading.classes_in, column(layer, "class") or [])))
        return Meanings([None] * len(layer.properties), grounds, set())
    values = column(layer, *([class_property] if class_property else _CATEGORY))
    if values is None and class_property and layer.properties:
        raise InvalidInputError(
            f"{layer.file} has no property {class_property}. "
            f"It has {', '.join(list(layer.properties[0])[:50])}."
        )
    if reading.kind == "change":
        answers = None if class_property else column(layer, *_ANSWER)
        if answers or (values and all(parse_answer(value) is not None for value in values)):
            return _answers(layer, answers or values or [], reading)
    if not class_property and _are_numbers(layer, values) and not (by_number and _numbers(layer, reading)):
        values = None
    if values is None:
        if not layer.properties:
            return Meanings(
                [], {}, set(reading.classes) if by_default and len(reading.classes) == 1 else set()
            )
        name = reading.class_of(layer.name, count=len(layer.properties), unnamed=by_default)
        return Meanings([name] * len(layer.properties), {}, {name} if name else set())
    categories = [_text(value) for value in values]
    class_of = reading.classes_of(categories)
    classes = [class_of.get(category) for category in categories]
    unclassified = {place for place, value in enumerate(values) if value is None and not classes[place]}
    return Meanings(classes, {}, set(class_of.values()), unclassified)


def _are_numbers(layer: Layer, values: list[object] | None) -> bool:
    is_numeric = values is not None and all(isinstance(value, int | float) for value in values)
    return is_numeric and values == column(layer, *_MAYBE_CATEGORY)


def _numbers(layer: Layer, reading: Reading) -> list[object]:
    """Those that may be categories. One number adds nothing to a layer that is named as a class."""
    values = column(layer, *_CATEGORY) or []
    if not _are_numbers(layer, values) or (reading.is_class(layer.name) and len(set(values)) == 1):
        return []
    return values


def _answers(layer: Layer, answers: list[object], reading: Reading) -> Meanings:
    listed = column(layer, "classes") or [None] * len(answers)
    classes: list[str | None] = [None] * len(answers)
    grounds = {}
    for place, word in enumerate(answers):
        answer = parse_answer(word)
        if reading.kind == "objects" and (word == "outlined" or answer is False):
            grounds[place] = (
                set(reading.classes) if listed[place] is None else reading.classes_in(listed[place])
            )
        elif reading.kind == "change" and answer is not None:
            classes[place] = reading.classes[0] if answer else None
            grounds |= {} if answer else {place: set(reading.classes)}
        elif word in (None, "skipped", "unlabelled"):
            reading.note(f"The tiles of {layer.file} that were skipped, or have no answer, stay unlabelled.")
        else:
            reading.leave_out(layer.feature_name(place), f"{str(word)[:40]!r} is no answer in this project.")
    return Meanings(classes, grounds, set(reading.classes))


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return _NO_CATEGORY if value is None else str(value)[:200]
