"""A model that finds white discs, as the file that an export would be."""

import hashlib

import numpy as np

from tests.learning.drawn import disc, draw, ground
from tests.learning.quick import trained_on_discs
from tilewise.models.portable import Description, Portable


def disc_finder(folder, *, weights=None, **changes):
    checkpoint = trained_on_discs()[2]
    weights = weights or checkpoint.weights
    described = {
        "format_version": 1,
        "kind": "objects",
        "classes": ["aircraft"],
        "network": "default",
        "tile_size": 64,
        "resolution": None,
        "checkpoint": checkpoint.description,
        "scores": {},
        "origin": "a test",
        "weights_sha256": hashlib.sha256(weights).hexdigest(),
        "trained_on": [],
    }
    path = folder / "discs.zip"
    path.write_bytes(Portable(Description.model_validate(described | changes), weights).packed())
    return path


def discs(*centres, width=128, height=128, seed=0):
    pixels = ground(np.random.default_rng(seed), width, height)
    for centre in centres:
        draw(pixels, disc(*centre))
    return pixels


def import_model(here, project, path):
    return here.done(project, project.post("/models", {"upload": project.upload(path)}))
