"""Features of GeoJSON, GeoPackages and Shapefiles, on the scenes that they name or lie on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely

from tilewise.errors import InvalidInputError
from tilewise.exchange.formats.answers import parse_answer
from tilewise.exchange.formats.properties import (
    Meanings,
    column,
    is_exported,
    is_observed,
    is_tiles,
    meanings,
    numbers_are_categories,
)
from tilewise.exchange.frames import Target
from tilewise.exchange.matching import NO_SUCH_SCENE, Scenes
from tilewise.exchange.reading import Reading
from tilewise.exchange.repair import Geometries
from tilewise.exchange.truth import Entry, Ground, Mark, Truth
from tilewise.exchange.vectors import NO_GEOMETRY, Layer

POINT_REACH = 32
"""In pixels: how far the object that a point or a line stands for is taken to extend."""

_HAIR = 1e-7
"""In degrees, about a centimetre. It gives a point an area, so that it can be placed."""


@dataclass(frozen=True)
class _Features:
    layer: Layer
    meanings: Meanings
    boxes: Sequence[object] | None
    is_observed: bool
    spoilt: bool
    """A feature could not be read, and may be anywhere."""


def feature_entries(
    layers: Sequence[Layer], scenes: Scenes, reading: Reading, *, class_property: str | None
) -> list[Entry]:
    with_tiles = any(is_tiles(layer) or is_observed(layer) for layer in layers)
    if reading.kind == "objects" and layers and all(map(is_tiles, layers)):
        raise InvalidInputError(
            f"{layers[0].file} says which tiles are labelled, but not what is in them. Add its objects."
        )
    # Beside the layer of objects there may be one of study areas, or of roads.
    in_file = Counter(file for file, _ in {(one.file, one.name) for one in layers if not is_tiles(one)})
    some_are_classes = any(reading.is_class(layer.name) for layer in layers)
    by_number = numbers_are_categories(layers, reading)
    entries = []
    for layer in (_with_crs(layer, scenes, reading) for layer in layers):
        by_default = bool(scenes.named(layer.name)) or not (some_are_classes or in_file[layer.file] > 1)
        meant = meanings(
            layer, reading, class_property=class_property, by_default=by_default, by_number=by_number
        )
        others = meant.grounds.keys() | meant.unclassified
        wanted = [place for place, name in enumerate(meant.classes) if name or place in others]
        faults = {place: layer.faults[place] for place in wanted if place in layer.faults}
        for place, cause in faults.items():
            more = "" if cause == NO_GEOMETRY else " Nothing in its layer's scenes is taken as background."
            reading.leave_out(layer.feature_name(place), cause + more)
        features = _Features(
            layer,
            meant,
            column(layer, "is_box"),
            is_observed(layer),
            bool(set(faults.values()) - {NO_GEOMETRY}),
        )
        speaks_for_all = not with_tiles and not meant.grounds
        if speaks_for_all and is_exported(layer):
            speaks_for_all = False
            reading.note(
                f"{layer.file} holds exported objects, but not the tiles that they are complete for, "
                "so it labels no tile. Give the export's layer `tiles` with it."
            )
        for name, (places, is_home) in _by_scene(
            layer, [one for one in wanted if one not in faults], scenes, reading
        ).items():
            entries.append(
                Entry(name, "features", partial(_read, features, places, is_home and speaks_for_all, reading))
            )
    return entries


def _with_crs(layer: Layer, scenes: Scenes, reading: Reading) -> Layer:
    if layer.space != "unstated":
        return layer
    systems = scenes.systems_around(layer.geometries)
    if len(systems) != 1:
        raise InvalidInputError(
            f"{layer.file} states no CRS, and its coordinates are neither degrees nor in one CRS of the "
            "scenes. State its CRS, such as EPSG:32631, or `pixels`."
        )
    reading.note(f"{layer.file} states no CRS, so it is read in that of the scenes that it then lies on.")
    return layer.from_crs(systems[0])


def _by_scene(
    layer: Layer, wanted: list[int], scenes: Scenes, reading: Reading
) -> dict[str, tuple[list[int], bool]]:
    """The features on each scene, and whether the layer is about that scene or only brushes it."""
    default = layer.name if scenes.named(layer.name) else None
    if default is None and layer.space == "pixels" and len(scenes.chosen) == 1:
        (default,) = scenes.chosen
    names = column(layer, "scene")
    by_name: dict[str | None, list[int]] = defaultdict(list, {} if names else {default: []})
    for place in wanted:
        by_name[default if not names or names[place] is None else str(names[place])].append(place)

    found: dict[str, list[int]] = defaultdict(list)
    homes, loose = set[str](), by_name.pop(None, [])
    for name, places in by_name.items():
        scene = scenes.named(name or "")
        if scene and (layer.space == "pixels" or not places or scenes.is_georeferenced(scene[0])):
            image = name if name and scene[1] else scene[0]  # a window keeps its own name
            found[image] += places
            homes.add(image)
        else:
            cause = "Its scene is not georeferenced. If the coordinates are pixels, state that as the CRS."
            _leave_out(layer, places, cause if scene else f"It is for {name}. {NO_SUCH_SCENE}", reading)
    if layer.space == "pixels":
        _leave_out(layer, loose, "It is in pixels, but has no `scene` property. Name the scene.", reading)
    elif loose:
        rows, unplaced = np.array(loose), set(loose)
        for name, reached in scenes.under(layer.geometries[rows], owner=layer.file).items():
            found[name] += rows[reached].tolist()
            unplaced.difference_update(found[name])
            homes |= {name} if _lies_on(layer.geometries[rows[reached]], scenes.ground(name)) else set()
        cause = "It lies on no scene. If none does, check the CRS, and that longitude comes first."
        _leave_out(layer, sorted(unplaced), cause, reading)
        # Where the user named the scenes, those that no feature lies on are empty, unless the CRS is wrong.
        homes |= set(filter(scenes.is_georeferenced, scenes.chosen)) if len(unplaced) < len(loose) else set()
    return {name: (found[name], name in homes) for name in sorted({*found, *homes})}


def _lies_on(geometries: Geometries, ground: shapely.MultiPolygon) -> bool:
    """A building that overhangs the next scene does not make that one labelled."""
    scene_area = ground.geoms[0].area
    return any((one & ground).area >= min(one.area / 2, scene_area / 10) for one in geometries)


def _leave_out(layer: Layer, places: list[int], cause: str, reading: Reading) -> None:
    for place in places:
        reading.leave_out(layer.feature_name(place), cause)


def _read(features: _Features, places: list[int], is_whole: bool, reading: Reading, target: Target) -> Truth:
    layer, meant, scene = features.layer, features.meanings, target.scene
    geometries = layer.geometries[places]
    thin = shapely.get_dimensions(geometries) < 2
    geometries[thin] = shapely.buffer(
        geometries[thin], _HAIR if layer.space == "lonlat" else 0.01, quad_segs=1
    )
    if layer.space == "lonlat":
        outlines = target.from_lonlat(geometries)
    else:
        width, height = target.window[2:] if target.window else (scene.width, scene.height)
        outlines = target.frame(width=width, height=height).place(geometries)
    are_answers = reading.kind == "change" and not features.is_observed
    truth = Truth(unknown=[target.ground] if features.spoilt else [])
    for place, outline, is_thin, is_off in zip(
        places, outlines, thin, shapely.is_empty(outlines), strict=True
    ):
        if is_off:
            reading.leave_out(layer.feature_name(place), "It lies off its scene. Check the CRS.")
        elif is_thin:
            cause = "It is a point or a line, with no area. The tiles around it stay unlabelled."
            reading.leave_out(layer.feature_name(place), cause)
            truth.unknown.append(outline.buffer(POINT_REACH))
        elif place in meant.unclassified:
            cause = "It has no category, so its tiles stay unlabelled. Give it one, or map (none) to a class."
            reading.leave_out(layer.feature_name(place), cause)
            truth.unknown.append(outline)
        elif class_name := meant.classes[place]:
            truth.marks.append(
                Mark(class_name, outline, bool(features.boxes and parse_answer(features.boxes[place])))
            )
        else:
            truth.grounds.append(Ground(outline, meant.grounds[place], stated=are_answers))
    # If all lie off it, the scene is not empty: the coordinates are wrong.
    if is_whole and (truth.marks or not places):
        truth.grounds.append(Ground(target.ground, meant.asked))
    return truth
