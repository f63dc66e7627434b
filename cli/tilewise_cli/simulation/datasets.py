"""A user's images and ground truth, for either kind of project."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from shapely import MultiPolygon

from tilewise.errors import InvalidInputError
from tilewise.exchange.coco import CocoImage, read_coco
from tilewise.exchange.masks import read_change_mask, read_object_mask
from tilewise.raster.outlines import outline_coordinates, parse_outline
from tilewise.raster.source import Source
from tilewise_cli.simulation.folders import images_in, require_all, scene_name
from tilewise_cli.simulation.ground import Answers, Ground, KnownScene
from tilewise_cli.simulation.held_out import read_test_scenes
from tilewise_cli.simulation.store import SceneStore
from tilewise_worker.learning.interface import Progress, Scene
from tilewise_worker.tasks.masks import object_mask

Kind = Literal["objects", "change"]
AnswerReader = Callable[[Scene], Answers]


@dataclass(frozen=True)
class Dataset:
    kind: Kind
    classes: Sequence[str]
    sources: Mapping[str, Sequence[Source]]
    answers: Mapping[str, AnswerReader]

    def load(self, test_scenes: Path, store: SceneStore, progress: Progress) -> tuple[Ground, Ground]:
        """The pool and the test scenes."""
        held_out = read_test_scenes(test_scenes, self.sources)
        pool: dict[str, KnownScene] = {}
        test: dict[str, KnownScene] = {}
        for done, (name, sources) in enumerate(self.sources.items()):
            progress(done / len(self.sources))
            scene, coverage = store.load(sources)
            known = KnownScene(scene, coverage, self.answers[name](scene), classes=len(self.classes))
            (test if name in held_out else pool)[name] = known
        _refuse_copies(pool, test)
        if not any(known.positive.any() for known in test.values()):
            raise InvalidInputError(
                f"No scene in {test_scenes} holds any {' or '.join(self.classes)}, so F1 cannot be measured. "
                "List some that do."
            )
        return Ground(list(pool.values())), Ground(list(test.values()))


def objects_dataset(images: Path, truth: Path, classes: Sequence[str]) -> Dataset:
    """`truth` is a COCO file, or a folder of masks."""
    scenes = images_in(images)
    answers: dict[str, AnswerReader]
    if truth.is_dir():
        classes = classes or ["object"]
        answers = {name: partial(_masked, mask, len(classes)) for name, mask in images_in(truth).items()}
    elif truth.is_file():
        coco = read_coco(Source(truth, str(truth)))
        classes = classes or coco.categories
        for name in classes:
            if name not in coco.categories:
                raise InvalidInputError(
                    f"{truth} has no class called {name!r}. Choose from {', '.join(coco.categories)}."
                )
        answers = {}
        for image in coco.images:
            name = scene_name(image.file_name)
            if name in answers and name in scenes:
                raise InvalidInputError(f"{truth} lists two images called {name!r}. Rename or remove one.")
            answers[name] = partial(_annotated, image, classes)
    else:
        raise InvalidInputError(f"{truth} does not exist. Give a COCO file, or a folder of masks.")
    sources = {name: [image] for name, image in scenes.items()}
    return Dataset("objects", classes, sources, require_all(scenes, answers, truth))


def change_dataset(before: Path, after: Path, truth: Path) -> Dataset:
    earlier, later = images_in(before), images_in(after)
    require_all(earlier, later, after)
    require_all(later, earlier, before)
    answers = {name: partial(_changed, mask) for name, mask in images_in(truth).items()}
    sources = {name: [earlier[name], later[name]] for name in earlier}
    return Dataset("change", ["change"], sources, require_all(earlier, answers, truth))


def _refuse_copies(pool: Mapping[str, KnownScene], test: Mapping[str, KnownScene]) -> None:
    """A stored scene's seed is a digest of its files."""
    in_pool = {known.scene.seed: name for name, known in pool.items()}
    for name, known in test.items():
        if known.scene.seed in in_pool:
            raise InvalidInputError(
                f"The test scene {name!r} has the same pixels as the pool's {in_pool[known.scene.seed]!r}, "
                "so it would be trained on. Take one of them out."
            )


def _annotated(image: CocoImage, classes: Sequence[str], scene: Scene) -> Answers:
    width, height = scene.imagery.width, scene.imagery.height
    if (image.width or width, image.height or height) != (width, height):
        raise InvalidInputError(
            f"{image.file_name} is {width} × {height} pixels, but was annotated at "
            f"{image.width} × {image.height}. Give the images that were annotated."
        )
    outlines = []
    for annotation in image.annotations:
        if annotation.category in classes:
            coordinates = outline_coordinates(annotation.outline())
            try:
                outline = parse_outline(coordinates, width=width, height=height)
            except InvalidInputError as error:
                raise InvalidInputError(f"{annotation.name} cannot be used. {error}") from error
            outlines.append((classes.index(annotation.category), outline))
    return _outlined(outlines, scene)


def _masked(mask: Source, classes: int, scene: Scene) -> Answers:
    width, height = scene.imagery.width, scene.imagery.height
    return _outlined(read_object_mask(mask, width=width, height=height, classes=classes), scene)


def _outlined(outlines: Sequence[tuple[int, MultiPolygon]], scene: Scene) -> Answers:
    masks = [object_mask(class_index, outline) for class_index, outline in outlines]
    return Answers(np.zeros(len(scene.windows), np.bool_), masks)


def _changed(mask: Source, scene: Scene) -> Answers:
    width, height = scene.imagery.width, scene.imagery.height
    return Answers(read_change_mask(mask, width=width, height=height, windows=scene.windows))
