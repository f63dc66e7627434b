"""What there is in a scene: the analysts' answers where they gave any, and the model's elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, get_args

import numpy as np
import shapely
from scipy import ndimage
from shapely import MultiPolygon

from tilewise.exports.features import Feature, Fields
from tilewise.exports.snapshot import SCENE_FIELDS
from tilewise.labelling.objects import DUPLICATE_OVERLAP, overlap
from tilewise.labelling.terms import LabelSource
from tilewise.predictions.ground import Subject, position_of
from tilewise.raster.outlines import polygonal

MODEL = "model"
"""The source of what no label speaks for."""

_WHO: Fields = {"labelled_by": str, "labelled_at": datetime}
OBJECT_FIELDS: Fields = {**SCENE_FIELDS, "class": str, "source": str, "score": float, "is_box": bool, **_WHO}
CHANGE_FIELDS: Fields = {**SCENE_FIELDS, "class": str, "source": str, "score": float, "tiles": int}


class Found(NamedTuple):
    """By the model: an object, or with no outline a changed tile."""

    class_name: str
    score: float
    tile: int
    outline: MultiPolygon | None


@dataclass(frozen=True)
class View:
    """Ground that was looked at for one class, and what is on it. In scene pixels."""

    class_name: str
    answered: bool
    """Whether by people, or else by the model."""
    ground: MultiPolygon
    features: Sequence[Feature]


def of_objects(subject: Subject, found: Sequence[Found], *, classes: Sequence[str]) -> list[View]:
    views = []
    for name in classes:
        answered, rest = _divided(subject, name)
        drawn = [
            Feature(
                outline,
                subject.properties | {"score": None} | _picked(about, "class", "source", "is_box", *_WHO),
            )
            for outline, about in subject.objects
            if about["class"] == name
        ]
        index = shapely.STRtree([one.outline for one in drawn])
        guess = subject.properties | dict.fromkeys(_WHO) | {"class": name, "source": MODEL, "is_box": False}
        predicted = [
            Feature(outline, guess | {"score": round(score, 4)})
            for its_class, score, _, outline in found
            if its_class == name
            and outline
            and not any(
                overlap(outline, index.geometries[o]) > DUPLICATE_OVERLAP for o in index.query(outline)
            )
        ]
        views.append(View(name, True, answered, _on(answered, drawn)))
        views.append(View(name, False, rest, _on(rest, drawn + predicted)))
    return views


def of_change(subject: Subject, found: Sequence[Found], *, classes: Sequence[str]) -> list[View]:
    """Changed tiles that share an edge and a source make one polygon."""
    (name,) = classes
    answered, rest = _divided(subject, name)
    scores = np.zeros(subject.cells([]).shape)
    scores[subject.places(subject.windows[[one.tile for one in found]])] = [one.score for one in found]
    changed = [tile for tile in subject.answers if tile.properties["answer"] == "changed"]
    cells = {
        source: subject.cells([tile for tile in changed if tile.properties["source"] == source])
        for source in get_args(LabelSource)
    } | {MODEL: (scores > 0) & ~subject.cells(_answers_for(subject, name))}

    merged: dict[bool, list[Feature]] = {True: [], False: []}
    for source, own in cells.items():
        numbered, _ = ndimage.label(own)
        sizes, sums = np.bincount(numbered.ravel()), np.bincount(numbered.ravel(), scores.ravel())
        for region, number in subject.regions(numbered):
            if outline := polygonal(region if subject.seen.covers(region) else region & subject.seen):
                score = round(float(sums[number] / sizes[number]), 4) if source == MODEL else None
                about = {"class": name, "source": source, "score": score, "tiles": int(sizes[number])}
                merged[source != MODEL].append(Feature(outline, subject.properties | about))
    return [View(name, True, answered, merged[True]), View(name, False, rest, merged[False])]


def _answers_for(subject: Subject, class_name: str) -> list[Feature]:
    """A label says nothing of a class that was added after it."""
    return [
        tile
        for tile in subject.answers
        if tile.properties["answer"] != "skipped" and class_name in tile.properties["classes"]
    ]


def _divided(subject: Subject, class_name: str) -> tuple[MultiPolygon, MultiPolygon]:
    """The seen ground that labels speak for, and the rest of it."""
    answered = subject.outline(subject.cells(_answers_for(subject, class_name)))
    return polygonal(subject.seen & answered), polygonal(subject.seen - answered)


def _on(ground: MultiPolygon, objects: Sequence[Feature]) -> list[Feature]:
    shapely.prepare(ground)
    return [one for one in objects if ground.intersects(position_of(one.outline))]


def _picked(properties: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: properties[name] for name in names}
