from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.learning.drawn import ignore, labels_of, scene_of
from tilewise_worker.learning.change.small_cnn import Network
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.learners import make_learner
from tilewise_worker.learning.metrics import score

LEARNER = make_learner("change", classes=1, network="small-cnn")


def bright_where_changed(seed, tile=28, side=18):
    rng = np.random.default_rng(seed)
    changed = rng.random((side, side)) < 0.5
    pixels = rng.integers(1, 40, (2, 3, side * tile, side * tile), np.uint8)
    pixels[1] += np.kron(changed, np.full((tile, tile), 210, np.uint8))
    return labels_of(scene_of(pixels, tile), changed=changed.ravel())


@pytest.fixture(scope="module")
def checkpoint():
    return LEARNER.train([bright_where_changed(0)], parent=None, seed=0, progress=ignore)


def test_it_has_the_layers_and_settings_of_the_paper(checkpoint):
    shapes = [tuple(value.shape) for name, value in Network().named_parameters() if "weight" in name]
    assert shapes == [(32, 1, 4, 4), (32, 32, 4, 4), (128, 32 * 11 * 11), (2, 128)]
    paper = {"epochs": 10, "learning_rate": 0.005, "momentum": 0.1}
    assert paper.items() <= checkpoint.description["training"].items()


@pytest.mark.parametrize("tile", [9, 28, 64])
def test_it_classifies_tiles_of_any_size(checkpoint, tile):
    counts = LEARNER.evaluate(checkpoint, [bright_where_changed(1, tile, side=4)], progress=ignore)
    assert score(counts).f1 == 1


def test_it_sees_only_the_later_date(checkpoint):
    pixels = bright_where_changed(1, side=4).scene.imagery.pixels
    scenes = scene_of(pixels, 28), scene_of(pixels[[1, 1]], 28)
    places = [(scene, np.arange(16)) for scene in scenes]
    original, without_before = LEARNER.find(checkpoint, places, progress=ignore, above=-np.inf)
    assert original == without_before != []


def test_a_scan_embeds_with_no_model_and_gives_seeded_bald_with_one(checkpoint):
    scene = scene_of(bright_where_changed(1, side=4).scene.imagery.pixels[..., :100, :85], 28)
    (cold,) = LEARNER.scan(None, [scene], progress=ignore)
    assert len(np.unique(cold.embedding, axis=0)) == len(scene.windows)
    first, again, other = LEARNER.scan(checkpoint, [scene, scene, replace(scene, seed=1)], progress=ignore)
    assert first.bald.min() > 0
    assert first.bald.tolist() == again.bald.tolist() != other.bald.tolist()


@torch.no_grad()
def test_its_passes_spread_as_those_of_ordinary_dropout_do():
    torch.manual_seed(0)
    network, tile = Network(), torch.rand(1, 28, 28)
    ordinary = network.train()(tile.expand(1000, -1, -1))
    keys = np.random.default_rng(0).integers(2**63, size=100, dtype=np.uint64)
    _, passes, _ = network.eval().sample(tile.expand(100, -1, -1), keys)
    assert passes.std().item() == pytest.approx(ordinary.std().item(), rel=0.1)


def test_an_unknown_network_names_the_known_ones():
    with pytest.raises(LearningError, match="default, small-cnn"):
        make_learner("change", classes=1, network="large-cnn")
