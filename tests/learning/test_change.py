import re
from dataclasses import replace

import numpy as np
import pytest

from tests.learning.drawn import ignore, labels_of, scene_of, town
from tilewise_worker.learning.change import features, regions
from tilewise_worker.learning.learners import make_learner
from tilewise_worker.learning.metrics import score


@pytest.mark.parametrize("wanted", ["built", "razed"])
def test_it_learns_whichever_change_the_labels_mean(wanted):
    learner = make_learner("change", classes=1)
    checkpoint = learner.train([town(0, wanted=wanted)], parent=None, seed=0, progress=ignore)
    assert score(learner.evaluate(checkpoint, [town(1, wanted=wanted)], progress=ignore)).f1 >= 0.9


def test_there_is_no_model_until_an_unchanged_tile_is_seen(trained_change):
    learner, labels, _ = trained_change
    all_changed = replace(labels, changed=np.ones_like(labels.changed))
    assert learner.train([all_changed], parent=None, seed=0, progress=ignore) is None


def test_training_follows_its_seed(trained_change):
    learner, labels, checkpoint = trained_change
    assert learner.train([labels], parent=None, seed=0, progress=ignore) == checkpoint
    assert learner.train([labels], parent=None, seed=1, progress=ignore) != checkpoint


def test_pixels_are_read_once_and_then_come_from_the_cache(trained_change):
    learner, labels, checkpoint = trained_change
    list(learner.scan(checkpoint, [labels.scene], progress=ignore))
    assert labels.scene.imagery.reads == [(0, 0, 256, 256)]
    (name,) = labels.scene.cache
    assert re.fullmatch(r"[A-Za-z0-9-]+", name)
    assert features.VERSION in name


def test_counts_follow_the_order_of_the_labels_across_regions(trained_change, monkeypatch):
    learner, _, checkpoint = trained_change
    monkeypatch.setattr(regions, "REGION", 128)
    unseen = town(1)
    shuffled = labels_of(unseen.scene, tiles=np.random.default_rng(0).permutation(64), changed=unseen.changed)
    shuffled.asked[:5] = False
    in_order, counts = np.split(learner.evaluate(checkpoint, [unseen, shuffled], progress=ignore), 2)
    assert len(unseen.scene.cache) == 4
    assert in_order[:, 0].any()
    np.testing.assert_array_equal(counts, in_order[shuffled.tiles] * shuffled.asked)


def test_findings_are_the_given_tiles_that_lie_above_the_threshold(trained_change):
    learner, labels, checkpoint = trained_change
    (every,) = learner.find(checkpoint, [(labels.scene, labels.tiles)], progress=ignore, above=-np.inf)
    logits = np.array([finding.margin for finding in every])
    strict = replace(checkpoint, description=checkpoint.description | {"threshold": 1 / (1 + np.exp(-1))})
    tiles = np.r_[63:20:-1, 63:20:-1]
    places = [(labels.scene, tiles), (labels.scene, tiles[:0])]
    found, nothing = learner.find(strict, places, progress=ignore)
    expected = [tile for tile in range(21, 64) if labels.changed[tile]]
    assert [finding.tile for finding in found] == expected != nothing == []
    np.testing.assert_allclose([finding.margin for finding in found], logits[expected] - 1, atol=1e-3)
    assert {finding.mask for finding in found} == {None}


def test_verdicts_name_the_tiles_behind_the_counts(trained_change):
    learner, labels, checkpoint = trained_change
    wrong = labels.changed ^ (np.arange(64) % 3 == 0)
    labels = labels_of(labels.scene, tiles=np.arange(63, 3, -1), changed=wrong)
    labels.asked[:5] = False
    (verdicts,) = learner.judge(checkpoint, [labels], progress=ignore)
    assert [verdict.tile for verdict in verdicts] == list(range(58, 3, -1))
    outcomes = [
        [each.true and each.margin > 0, not each.true and each.margin > 0, each.true and each.margin <= 0]
        for each in verdicts
    ]
    assert np.any(outcomes, axis=0).all()
    np.testing.assert_array_equal(outcomes, learner.evaluate(checkpoint, [labels], progress=ignore)[5:])


def test_only_regions_with_labels_are_read_for_evaluation(trained_change):
    learner, _, checkpoint = trained_change
    scene = scene_of(np.zeros((2, 3, 32, regions.REGION + 32), np.uint8), 32)
    learner.evaluate(checkpoint, [labels_of(scene, tiles=[len(scene.windows) - 1])], progress=ignore)
    assert scene.imagery.reads == [(regions.REGION, 0, 32, 32)]


def test_a_tile_averages_the_patches_that_it_covers_by_area():
    shares = features.patch_shares(np.array([[0, 0, 20, 16], [20, 0, 1, 32]]), 32, 32)
    np.testing.assert_allclose(shares, [[0.8, 0.2, 0, 0], [0, 0.5, 0, 0.5]])
