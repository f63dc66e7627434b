"""What both kinds of learner promise."""

import json
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch

from tests.learning.drawn import MemoryCache, ignore, scene_of, tank_farm, town
from tilewise_worker.learning import pretrained
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.learners import make_learner
from tilewise_worker.learning.metrics import score

UNSEEN = {"objects": lambda seed: tank_farm(seed, width=193), "change": town}


@pytest.fixture(params=["objects", "change"])
def kind(request):
    return request.param


@pytest.fixture
def trained(kind, request):
    return request.getfixturevalue(f"trained_{kind}")


def scanned(learner, checkpoint, *scenes):
    fresh = [replace(scene, cache=MemoryCache()) for scene in scenes]
    return list(learner.scan(checkpoint, fresh, progress=ignore))


def test_it_learns_what_holds_on_unseen_ground(kind, trained):
    learner, _, checkpoint = trained
    labels = UNSEEN[kind](1)
    counts = learner.evaluate(checkpoint, [labels], progress=ignore)
    assert counts.shape == (len(labels.tiles), 3)
    assert score(counts).f1 >= 0.9


def test_a_checkpoint_is_safetensors_and_json(trained):
    checkpoint = trained[2]
    assert safetensors.numpy.load(checkpoint.weights)
    assert json.loads(json.dumps(checkpoint.description, allow_nan=False)) == checkpoint.description


@pytest.mark.parametrize("has_model", [True, False])
def test_a_scan_does_not_depend_on_its_shard(kind, trained, has_model):
    learner, _, checkpoint = trained
    checkpoint = checkpoint if has_model else None
    first, second = (
        scene_of(UNSEEN[kind](seed).scene.imagery.pixels[..., :100, :129], 64) for seed in (1, 2)
    )
    (alone,) = scanned(learner, checkpoint, second)
    _, together = scanned(learner, checkpoint, first, second)
    for name, values in vars(alone).items():
        np.testing.assert_array_equal(values, getattr(together, name))
        assert np.isfinite(values).all()
        assert values.any() == (has_model or name == "embedding")
    assert len(np.unique(alone.embedding, axis=0)) == len(second.windows)


def test_the_scene_seed_moves_only_the_dropout(trained):
    learner, labels, checkpoint = trained
    one, other = learner.scan(checkpoint, [labels.scene, replace(labels.scene, seed=9)], progress=ignore)
    np.testing.assert_array_equal(one.embedding, other.embedding)
    assert (one.variance != other.variance).any()


def test_scenes_of_one_pixel_or_no_tiles_are_scanned(trained):
    learner, labels, checkpoint = trained
    speck = scene_of(labels.scene.imagery.pixels[..., :1, :1], 64)
    empty = replace(speck, windows=speck.windows[:0])
    assert [scan.embedding.shape for scan in scanned(learner, checkpoint, empty, speck)] == [
        (0, 128),
        (1, 128),
    ]
    assert [scan.response.shape for scan in scanned(learner, checkpoint, empty)] == [(0,)]
    assert learner.evaluate(checkpoint, [], progress=ignore).shape == (0, 3)


def test_labels_without_a_positive_give_no_model(trained):
    learner, labels, _ = trained
    negative = replace(labels, objects=[], changed=np.zeros_like(labels.changed))
    unasked = replace(labels, asked=np.zeros_like(labels.asked))
    for labelled in ([], [negative], [unasked]):
        assert learner.train(labelled, parent=None, seed=0, progress=ignore) is None


def test_progress_rises_and_can_stop_the_work(trained):
    learner, labels, checkpoint = trained
    shares = []
    list(learner.scan(checkpoint, [labels.scene] * 2, progress=shares.append))
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1

    def cancel(share):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        learner.train([labels], parent=None, seed=0, progress=cancel)
    with pytest.raises(InterruptedError):
        learner.evaluate(checkpoint, [labels], progress=cancel)


def test_a_foreign_or_damaged_checkpoint_is_refused(trained):
    learner, labels, checkpoint = trained
    with pytest.raises(LearningError, match="Train a new one"):
        scanned(learner, replace(checkpoint, description={"architecture": "other"}), labels.scene)
    with pytest.raises(LearningError, match="damaged"):
        scanned(learner, replace(checkpoint, weights=checkpoint.weights[:99]), labels.scene)


def test_missing_or_wrong_weights_are_an_error_with_a_way_out(kind, tmp_path):
    learner, scene = make_learner(kind, classes=1, weights_folder=tmp_path), UNSEEN[kind](1).scene
    with pytest.raises(LearningError, match=r"are missing\. Run `tilewise weights"):
        scanned(learner, None, scene)
    for name in (pretrained.RESNET, pretrained.DINO):
        (tmp_path / name).mkdir()
        safetensors.numpy.save_file({"other": np.ones(1)}, tmp_path / name / "model.safetensors")
    with pytest.raises(LearningError, match="download it again"):
        scanned(learner, None, scene)


@pytest.mark.parametrize("device", ["cuda:99", "abacus"])
def test_a_device_that_is_not_there_is_an_error(device):
    with pytest.raises(LearningError, match="'cpu'"):
        make_learner("objects", classes=1, device=device)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_the_cpu_and_the_gpu_agree(kind, trained):
    _, _, checkpoint = trained
    labels = UNSEEN[kind](1)
    learners = [make_learner(kind, classes=1, device=device) for device in ("cpu", "cuda")]
    cpu, gpu = (scanned(learner, checkpoint, labels.scene)[0] for learner in learners)
    for name in vars(cpu):
        expected, actual = getattr(cpu, name).astype(float), getattr(gpu, name).astype(float)
        assert np.linalg.norm(actual - expected) < 0.1 * np.linalg.norm(expected), name
    counts = [learner.evaluate(checkpoint, [UNSEEN[kind](1)], progress=ignore) for learner in learners]
    np.testing.assert_array_equal(*counts)
