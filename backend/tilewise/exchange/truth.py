"""What label files say about whole scenes, whatever their format."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray
from shapely import MultiPolygon

from tilewise.errors import InvalidInputError
from tilewise.exchange.coco import CocoImage, read_coco
from tilewise.exchange.frames import frame_of
from tilewise.exchange.masks import read_change_mask, read_object_mask
from tilewise.projects.terms import Kind
from tilewise.raster.description import SceneDescription
from tilewise.raster.overlap import Windows
from tilewise.raster.source import Source, open_raster


@dataclass(frozen=True)
class Truth:
    classes: list[str]
    """Those that it is complete for."""
    objects: Sequence[tuple[str, MultiPolygon]] = ()
    changed: NDArray[np.bool_] | None = None
    """For each tile of a pair."""


@dataclass(frozen=True)
class Entry:
    name: str
    """The file name that ties it to a scene."""
    read: Callable[[SceneDescription, Windows], Truth]


@dataclass(frozen=True)
class Entries:
    entries: list[Entry]
    ignored_categories: Counter[str] = field(default_factory=Counter)


def from_masks(sources: Sequence[Source], *, kind: Kind, classes: list[str]) -> Entries:
    def read(source: Source, scene: SceneDescription, windows: Windows) -> Truth:
        with open_raster(source) as mask:
            frame = frame_of(scene, width=mask.width, height=mask.height)
        if kind == "change":
            return Truth(classes, changed=read_change_mask(source, windows=frame.windows(windows)))
        placed = (
            (classes[i], frame.place(outline))
            for i, outline in read_object_mask(source, classes=len(classes))
        )
        return Truth(classes, objects=[(name, outline) for name, outline in placed if not outline.is_empty])

    return Entries([Entry(source.name, partial(read, source)) for source in sources])


def from_coco(sources: Sequence[Source], *, classes: list[str], renamed: Mapping[str, str]) -> Entries:
    known = {name.casefold(): name for name in classes} | {
        old.casefold(): new for old, new in renamed.items()
    }
    files = [read_coco(source) for source in sources]
    categories = list(dict.fromkeys(category for file in files for category in file.categories))
    present = {category.casefold() for category in categories}
    if misspelt := [name for name in renamed if name.casefold() not in present]:
        raise InvalidInputError(
            f"There is no category {misspelt[0]}. The categories are {', '.join(categories)}."
        )
    if present.isdisjoint(known):
        raise InvalidInputError(
            f"No category ({', '.join(categories)}) is named as a class ({', '.join(classes)}). "
            "Say which category is which class."
        )

    found = Entries([])
    listings: dict[str, list[tuple[CocoImage, dict[str, str]]]] = defaultdict(list)
    for file in files:
        class_of = {name: known[name.casefold()] for name in file.categories if name.casefold() in known}
        for image in file.images:
            found.ignored_categories.update(
                a.category for a in image.annotations if a.category not in class_of
            )
            if class_of:
                listings[image.file_name].append((image, class_of))
    found.entries.extend(Entry(name, partial(_read_images, listed)) for name, listed in listings.items())
    return found


def _read_images(
    listed: Sequence[tuple[CocoImage, dict[str, str]]], scene: SceneDescription, _: Windows
) -> Truth:
    """All the listings of one image, which several files may share."""
    objects = []
    for image, class_of in listed:
        frame = frame_of(scene, width=image.width, height=image.height)
        for annotation in image.annotations:
            if annotation.category in class_of:
                outline = frame.place(annotation.outline())
                if outline.is_empty:
                    raise InvalidInputError(f"{annotation.name} lies outside its scene. Redraw or remove it.")
                objects.append((class_of[annotation.category], outline))
    return Truth(sorted({name for _, class_of in listed for name in class_of.values()}), objects)
