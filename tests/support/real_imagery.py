"""Projects on the real imagery, and a faultless analyst for them."""

import json
import random
from collections import defaultdict
from pathlib import Path
from uuid import uuid4

import numpy as np
import shapely
from PIL import Image

from tests.support.api import drawing
from tilewise.raster.outlines import outline_coordinates, polygonal

PATIENCE = 1800


class Aircraft:
    kind, tile_size, start, start_positive, batch = "objects", 256, 8, 4, 16

    def __init__(self, data):
        self.folder = data / "aircraft"
        self.scenes = [[path] for path in sorted((self.folder / "images").iterdir())]
        self.import_arguments = [self.folder / "annotations.json"], {"categories": {"airplane": "aircraft"}}
        coco = json.loads((self.folder / "annotations.json").read_text())
        names = {image["id"]: Path(image["file_name"]).stem for image in coco["images"]}
        airplane = next(one["id"] for one in coco["categories"] if one["name"] == "airplane")
        self._outlines = defaultdict(dict)
        for one in coco["annotations"]:
            if one["category_id"] == airplane:
                parts = [shapely.Polygon(np.reshape(ring, (-1, 2))) for ring in one["segmentation"]]
                self._outlines[names[one["image_id"]]][str(uuid4())] = polygonal(shapely.MultiPolygon(parts))

    def positives(self, scene, tile):
        window = shapely.box(tile["x"], tile["y"], tile["x"] + tile["width"], tile["y"] + tile["height"])
        return {key: outline for key, outline in self._outlines[scene].items() if (outline & window).area > 0}

    def answer(self, project, scene, tile):
        drawn = {one["id"] for one in project.get(f"/tiles/{tile['id']}")["objects"]}
        edits = [
            drawing(0, 0, 0, 0, object_id=key, outline=outline_coordinates(outline))
            for key, outline in self.positives(scene, tile).items()
            if key not in drawn
        ]
        project.label(tile, "outlined", edits=edits)


class Buildings:
    kind, tile_size, start, start_positive, batch = "change", 32, 21, 2, 21

    def __init__(self, data):
        self.folder = data / "change"
        befores, afters, masks = (
            sorted((self.folder / part).iterdir()) for part in ("before", "after", "truth")
        )
        self.scenes = list(zip(befores, afters, strict=True))
        self.import_arguments = masks, {}
        self._changed = {path.stem: np.asarray(Image.open(path).convert("L")) > 127 for path in masks}

    def positives(self, scene, tile):
        return self._changed[scene][tile["y"] :, tile["x"] :][: tile["height"], : tile["width"]].mean() > 0.1

    def answer(self, project, scene, tile):
        project.label(tile, "changed" if self.positives(scene, tile) else "unchanged")


def add_imagery(project, truth):
    """Returns each scene's name by its id."""
    held_out = {Path(name).stem for name in (truth.folder / "test-scenes.txt").read_text().split()}
    for paths in truth.scenes:
        project.add_scene(*paths, role="evaluation" if paths[-1].stem in held_out else "pool")
    paths, settings = truth.import_arguments
    project.import_labels(*paths, only="evaluation", **settings)
    status = project.settled(PATIENCE)
    assert (status["scenes"]["evaluation"], status["scenes"]["failed"]) == (len(held_out), 0)
    assert status["budget"]["evaluation"] == status["tiles"]["evaluation"]
    return {scene["id"]: Path(scene["name"]).stem for scene in project.every("/scenes")}


def label_start_set(project, truth, names):
    """As an analyst would who browses for a few examples."""
    tiles = project.every("/tiles", role="pool")
    random.Random(0).shuffle(tiles)
    positive = [tile for tile in tiles if truth.positives(names[tile["scene_id"]], tile)]
    negative = [tile for tile in tiles if not truth.positives(names[tile["scene_id"]], tile)]
    for tile in positive[: truth.start_positive] + negative[: truth.start - truth.start_positive]:
        truth.answer(project, names[tile["scene_id"]], tile)


def with_starting_model(admin, truth):
    """The project with its first round chosen and four paid for, and its scenes' names by id."""
    project = admin.new_project(truth.kind, tile_size=truth.tile_size, total=0)
    names = add_imagery(project, truth)
    label_start_set(project, truth, names)
    project.post("/trainings")
    project.set_budget(truth.start + 4 * truth.batch, truth.batch)
    project.settled(PATIENCE)
    return project, names


def label_round(project, truth, names):
    tiles = project.leased_tiles(truth.batch)
    assert len(tiles) == truth.batch
    for tile in tiles:
        truth.answer(project, names[tile["scene_id"]], tile)
