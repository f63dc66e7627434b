"""The folder of files that a model's pass over some scenes makes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tilewise.areas.tables import Area
from tilewise.exports import geojson, geopackage, geotiffs, sheets
from tilewise.exports.features import Feature, Features
from tilewise.exports.snapshot import SCENE_FIELDS
from tilewise.predictions import outcomes, probabilities, table
from tilewise.predictions.ground import Subject
from tilewise.predictions.outcomes import MODEL, Found, View
from tilewise.predictions.zones import Visit
from tilewise.projects.terms import Kind

_OBSERVED_FIELDS = {**SCENE_FIELDS, "class": str, "by": str}


@dataclass(frozen=True)
class Task:
    """One scene, and the way to run the model on it."""

    stem: str
    subject: Subject
    run: Callable[[probabilities.Paint], Sequence[Found]]


@dataclass(frozen=True)
class Outcome:
    summary: str
    rows: list[table.Row]


def write(
    folder: Path,
    tasks: Iterable[Task],
    *,
    title: str,
    kind: Kind,
    classes: Sequence[str],
    areas: Sequence[Area],
    on_earth: bool,
) -> Outcome:
    """Takes the scenes one at a time. `on_earth` is whether any of them is georeferenced."""
    fields = outcomes.OBJECT_FIELDS if kind == "objects" else outcomes.CHANGE_FIELDS
    visits: list[Visit] = []
    sources: Counter[bool] = Counter()

    def scene_by_scene(package: geopackage.GeoPackage) -> Iterator[Features]:
        for task in tasks:
            subject, views = task.subject, _views(folder, task, kind, classes)
            found = Features(subject.raster, [feature for view in views for feature in view.features])
            package.add("predictions", found)
            package.add("observed", _observed(subject, views))
            visits.append(Visit.of(subject, views))
            sources.update(feature.properties["source"] == MODEL for feature in found.items)
            yield found

    layers = {"predictions": fields, "observed": _OBSERVED_FIELDS}
    with geopackage.create(folder / "predictions.gpkg", layers, on_earth=on_earth) as package:
        geojson.write(folder / "predictions.geojson", scene_by_scene(package), name=title, on_earth=on_earth)
    rows = list(table.rows(kind, classes, areas, visits))
    sheets.write(folder / "table.csv", table.COLUMNS[kind], rows)
    summary = _summary(kind, sources, visits)
    (folder / "README.txt").write_text(f"Predictions of {title}.\n{summary}\n", encoding="utf-8")
    return Outcome(summary, rows)


def _views(folder: Path, task: Task, kind: Kind, classes: Sequence[str]) -> list[View]:
    subject, name = task.subject, f"{task.stem}.tif"
    with probabilities.create(folder / "probabilities" / name, subject, classes) as paint:
        found = task.run(paint)
    if kind == "objects":
        return outcomes.of_objects(subject, found, classes=classes)
    views = outcomes.of_change(subject, found, classes=classes)
    coats = [(part, 0) for part in subject.seen.geoms]
    coats += [(feature.outline, 1) for view in views for feature in view.features]
    whole = geotiffs.whole(subject.raster)
    geotiffs.write_mask(folder / "maps" / name, subject.raster, whole, coats, legend={1: classes[0]})
    return views


def _observed(subject: Subject, views: Sequence[View]) -> Features:
    about = [{"class": view.class_name, "by": "people" if view.answered else MODEL} for view in views]
    pairs = zip(views, about, strict=True)
    return Features(
        subject.raster, [Feature(v.ground, subject.properties | own) for v, own in pairs if v.ground]
    )


def _summary(kind: Kind, sources: Counter[bool], visits: Sequence[Visit]) -> str:
    things = "Objects" if kind == "objects" else "Changed regions"
    notes = {
        "Scenes with no ground to see within the areas": sum(
            not any(one.ground for one in visit.sightings) for visit in visits
        ),
        "Pairs whose dates are out of line, which may read as change": sum(one.shifted for one in visits),
        "Scenes in pixels, as they have no georeferencing": sum(not visit.on_earth for visit in visits),
    }
    head = f"{things}: {sources[True]:,} by the model, {sources[False]:,} by people."
    return " ".join([head, *(f"{note}: {number:,}." for note, number in notes.items() if number)])
