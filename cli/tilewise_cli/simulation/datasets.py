"""A user's images and ground truth, for either kind of project."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tilewise.errors import InvalidInputError
from tilewise.exchange.coco import read_coco
from tilewise.exchange.formats.coco import coco_entries
from tilewise.exchange.formats.masks import mask_entries
from tilewise.exchange.frames import Target
from tilewise.exchange.mask_files import MaskFiles
from tilewise.exchange.names import stem_of
from tilewise.exchange.reading import Reading
from tilewise.exchange.truth import Entry
from tilewise.projects.terms import Kind
from tilewise.raster.description import SceneDescription
from tilewise.raster.source import Source
from tilewise_cli.scene_list import read_scene_list
from tilewise_cli.simulation.folders import images_in, pairs_in, require_all
from tilewise_cli.simulation.ground import Answers, Ground, KnownScene
from tilewise_cli.simulation.store import SceneStore
from tilewise_worker.learning.interface import Progress, Scene
from tilewise_worker.tasks.masks import object_mask


@dataclass(frozen=True)
class Dataset:
    reading: Reading
    rasters: Mapping[str, Sequence[Path]]
    truth: Mapping[str, Entry]

    @property
    def kind(self) -> Kind:
        return self.reading.kind

    @property
    def classes(self) -> Sequence[str]:
        return self.reading.classes

    def load(self, test_scenes: Path, store: SceneStore, progress: Progress) -> tuple[Ground, Ground]:
        """The pool and the test scenes."""
        held_out = read_scene_list(test_scenes, self.rasters)
        if len(held_out) == len(self.rasters):
            raise InvalidInputError(f"{test_scenes} names every scene, which leaves no pool. Take some out.")
        pool: dict[str, KnownScene] = {}
        test: dict[str, KnownScene] = {}
        for done, (name, paths) in enumerate(self.rasters.items()):
            progress(done / len(self.rasters))
            scene, description, coverage = store.load([_source(path) for path in paths])
            known = KnownScene(
                scene, coverage, self._answers(name, scene, description), classes=len(self.classes)
            )
            (test if name in held_out else pool)[name] = known
        _refuse_copies(pool, test)
        if not any(known.positive.any() for known in test.values()):
            raise InvalidInputError(
                f"No scene in {test_scenes} holds any {' or '.join(self.classes)}, so F1 cannot be measured. "
                "List some that do."
            )
        return Ground(list(pool.values())), Ground(list(test.values()))

    def _answers(self, name: str, scene: Scene, description: SceneDescription) -> Answers:
        entry, target = self.truth[name], Target.of(description, scene.windows)
        try:
            said = entry.read(target)
            if said.unknown and not self.reading.problems:
                raise InvalidInputError(
                    "It has ground with no data, so it is not complete. Fill that with 0."
                )
            if any(mark.is_box for mark in said.marks):
                raise InvalidInputError("An object has only a box, and no segmentation. Give outlines.")
        except InvalidInputError as error:
            self.reading.leave_out(entry.name, error)
        if self.reading.problems:
            raise InvalidInputError(str(self.reading.problems[0]))
        if self.kind == "change":
            return Answers(said.changed(target), [])
        masks = [object_mask(self.classes.index(mark.class_name), mark.outline) for mark in said.marks]
        return Answers(np.zeros(len(scene.windows), np.bool_), masks)


def objects_dataset(images: Path, truth: Path, classes: list[str]) -> Dataset:
    """`truth` is a COCO file, or a folder of masks."""
    rasters = {name: [path] for name, path in images_in(images).items()}
    if truth.is_dir():
        return _with_masks("objects", classes or ["object"], rasters, truth)
    if not truth.is_file():
        raise InvalidInputError(f"{truth} does not exist. Give a COCO file, or a folder of masks.")
    file = read_coco(_source(truth))
    reading = Reading(
        kind="objects", classes=classes or file.categories, renamed={name: name for name in classes}
    )
    entries: dict[str, Entry] = {}
    for entry in coco_entries(file, reading):
        name = stem_of(entry.name)
        if entries.setdefault(name, entry) is not entry and name in rasters:
            raise InvalidInputError(f"{truth} lists two images called {name!r}. Rename or remove one.")
    reading.check_categories()
    return Dataset(reading, rasters, require_all(rasters, entries, truth))


def change_dataset(before: Path, after: Path, truth: Path) -> Dataset:
    return _with_masks("change", ["change"], pairs_in(before, after), truth)


def _with_masks(kind: Kind, classes: list[str], rasters: Mapping[str, list[Path]], folder: Path) -> Dataset:
    masks = images_in(folder)
    reading = Reading(kind=kind, classes=classes, renamed={})
    entries = mask_entries(MaskFiles([_source(path) for path in masks.values()], [], reading), {}, reading)
    return Dataset(reading, rasters, require_all(rasters, dict(zip(masks, entries, strict=True)), folder))


def _source(path: Path) -> Source:
    return Source(path, str(path))


def _refuse_copies(pool: Mapping[str, KnownScene], test: Mapping[str, KnownScene]) -> None:
    """A stored scene's seed is a digest of its files."""
    in_pool = {known.scene.seed: name for name, known in pool.items()}
    for name, known in test.items():
        if known.scene.seed in in_pool:
            raise InvalidInputError(
                f"The test scene {name!r} has the same pixels as the pool's {in_pool[known.scene.seed]!r}, "
                "so it would be trained on. Take one of them out."
            )
