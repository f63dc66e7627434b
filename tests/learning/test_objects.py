from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load

from tests.learning.drawn import ArrayImagery, disc, draw, ground, ignore, labels_of, scene_of, tank_farm
from tests.learning.quick import object_learner
from tilewise_worker.learning import dropout
from tilewise_worker.learning.interface import Scene
from tilewise_worker.learning.metrics import score
from tilewise_worker.learning.objects import finding as finding_module
from tilewise_worker.learning.objects.masks import iou, within
from tilewise_worker.learning.objects.network import DROPOUT, shrunk
from tilewise_worker.learning.objects.scores import pooled_embedding
from tilewise_worker.learning.objects.training import Training
from tilewise_worker.learning.objects.unet import Encoder, OutliningUNet


def weights_after_two_steps(labels, *, classes=1, seed=0):
    learner = object_learner(steps=2, classes=classes, device="cpu")
    return learner.train([labels], parent=None, seed=seed, progress=ignore).weights


def test_only_pixels_inside_labelled_tiles_affect_training():
    pixels, objects = tank_farm(0).scene.imagery.pixels, [disc(30, 30), disc(62, 40)]
    outside, inside = pixels.copy(), pixels.copy()
    outside[..., 64:] = outside[..., 64:, :] = 255
    inside[..., 20:40, 20:40] = 255

    def trained(pixels, objects):
        return weights_after_two_steps(labels_of(scene_of(pixels, 64), objects, tiles=[0]))

    original = trained(pixels, objects)
    assert trained(outside, [*objects, disc(80, 30)]) == original
    assert trained(inside, objects) != original


def test_a_class_that_no_label_was_asked_for_is_not_trained():
    labels = tank_farm(0, classes=2)
    labels.asked[:, 1] = False
    learner = object_learner(steps=3, classes=2)
    checkpoint = learner.train([labels], parent=None, seed=0, progress=ignore)

    asked, unasked = load(checkpoint.weights)["head.bias"].view(2, 2)
    assert unasked[0] == unasked[1]
    assert (asked != unasked).all()


def test_a_class_added_later_is_missed_until_it_is_learnt(trained_objects):
    _, _, parent = trained_objects
    learner, unseen = object_learner(steps=70, classes=2), tank_farm(1, classes=2)
    only_new = replace(unseen, asked=unseen.asked & [False, True])
    new_objects = sum(mask.class_index for mask in unseen.objects)
    assert learner.evaluate(parent, [only_new], progress=ignore).sum(axis=0).tolist() == [0, 0, new_objects]
    assert next(learner.scan(parent, [unseen.scene], progress=ignore)).response.max() > 0.02

    child = learner.train([tank_farm(2, height=256, classes=2)], parent=parent, seed=0, progress=ignore)
    assert score(learner.evaluate(child, [unseen], progress=ignore)).f1 >= 0.9


def test_the_scan_equals_ten_whole_dropout_passes(trained_objects):
    _, labels, checkpoint = trained_objects
    scene = scene_of(labels.scene.imagery.pixels[..., :64, :64], 64)
    (scan,) = object_learner(steps=1, device="cpu").scan(checkpoint, [scene], progress=ignore)

    kept = dropout.kept_channels(dropout.tile_keys(scene.seed, scene.windows), 128, DROPOUT)[0]
    network = OutliningUNet(Encoder(), 1)
    network.restore(load(checkpoint.weights))
    network.eval().requires_grad_(False)
    pixels = shrunk(torch.tensor(scene.imagery.pixels), checkpoint.description["shrink"])
    features = network.features(pixels.expand(10, -1, -1, -1))
    passes = network.maps(features, torch.tensor(kept), features.shape[2:])[:, 0, 0].sigmoid()
    assert scan.response[0] == pytest.approx(passes.mean().item(), rel=0.03)
    assert scan.variance[0] == pytest.approx(passes.var(dim=0, correction=0).mean().item(), rel=0.03)
    assert scan.bald[0] == pytest.approx(dropout.bald(passes).mean().item(), rel=0.03)


def test_the_embedding_is_the_mean_of_an_eight_by_eight_max_pool():
    features = torch.zeros(1, 2, 16, 32)
    features[0, 0, 0, 0], features[0, 0, 1, 3], features[0, 0, 0, 4] = 32, 64, 128
    assert pooled_embedding(features).tolist() == [[(64 + 128) / 64, 0]]


def test_training_lengthens_with_the_labels_up_to_a_limit():
    training = Training()
    few, more, very_many = (training.steps(tiles * 512**2) for tiles in (1, 200, 100_000))
    assert (
        training.least_crops / training.batch
        == few
        < more
        < very_many
        == training.most_crops / training.batch
    )


def test_findings_are_the_whole_objects_that_reach_into_the_tiles(trained_objects):
    learner, _, checkpoint = trained_objects
    labels = tank_farm(1)
    places = [(labels.scene, np.array(rows, np.int64)) for rows in ([1], [])]
    found, nothing = learner.find(checkpoint, places, progress=ignore)
    reaching = [mask for mask in labels.objects if within(mask, 64, 0, 64, 64).any()]
    assert any(mask.x < 64 for mask in reaching)
    assert (len(found), nothing) == (len(reaching), [])
    assert all(max(iou(mask, each.mask) for each in found) > 0.85 for mask in reaching)


def test_a_huge_scene_is_read_only_in_small_windows(trained_objects):
    learner, labels, checkpoint = trained_objects
    imagery = ArrayImagery(np.broadcast_to(np.uint8(90), (1, 3, 40_000, 40_000)))
    windows = np.array([[0, 0, 64, 64], [39_936, 39_936, 64, 64]])
    huge = labels_of(Scene(0, imagery, windows, labels.scene.cache), [disc(39_960, 39_960)])
    object_learner(steps=1).train([huge], parent=checkpoint, seed=0, progress=ignore)
    assert learner.evaluate(checkpoint, [huge], progress=ignore).tolist() == [[0, 0, 0], [0, 0, 1]]
    assert max(width * height for _, _, width, height in imagery.reads) <= 384**2


def test_a_scene_is_searched_with_no_seam_between_blocks(trained_objects):
    learner, _, checkpoint = trained_objects
    across_the_seam = disc(1024, 35)
    labels = tank_farm(3, width=1101, height=70)
    apart = [mask for mask in labels.objects if abs(mask.x - across_the_seam.x) > 24]
    pixels = ground(np.random.default_rng(0), 1101, 70)
    for mask in [*apart, across_the_seam]:
        draw(pixels, mask)
    (found,) = learner.find(checkpoint, [(scene_of(pixels[None], 64), labels.tiles)], progress=ignore)
    assert len(found) == len(apart) + 1
    assert max(iou(across_the_seam, finding.mask) for finding in found) > 0.85


def test_predicted_blocks_join_into_what_one_pass_over_the_scene_gives(trained_objects, monkeypatch):
    learner, _, checkpoint = trained_objects
    labels = tank_farm(4, width=512, height=128)

    def predicted():
        probabilities, found = np.full((128, 512), np.nan), []
        for patch in learner.predictor(checkpoint)(labels.scene, labels.tiles, ignore):
            x, y, width, height = patch.window
            probabilities[y : y + height, x : x + width] = patch.probabilities[0]
            found += [finding.mask for finding, _ in patch.found]
        return probabilities, found

    whole, expected = predicted()
    monkeypatch.setattr(finding_module, "BLOCK", 64)
    joined, found = predicted()
    assert any(mask.x // 64 != (mask.x + 18) // 64 for mask in labels.objects)
    assert np.abs(joined - whole).max() < 0.05
    assert len(found) == len(expected) == len(labels.objects)
    assert all(max(iou(mask, other) for other in found) > 0.97 for mask in expected)
