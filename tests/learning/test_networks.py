"""The networks that an objects project can choose, a team's own among them."""

import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional

from tests.learning.drawn import ignore, tank_farm
from tests.learning.quick import object_learner
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.learners import make_learner
from tilewise_worker.learning.metrics import score
from tilewise_worker.learning.objects.catalogue import find_recipe
from tilewise_worker.learning.objects.crops import Crops
from tilewise_worker.learning.objects.masks import within
from tilewise_worker.learning.objects.own import ENTRY_POINT_GROUP, OwnNetwork
from tilewise_worker.learning.objects.training import segmentation_loss

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_network"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Declares entry points the way that pip does."""

    def declare(**entry_points):
        folder = tmp_path / "team-1.0.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text("Name: team\nVersion: 1.0\n")
        lines = [f"{name} = {value}" for name, value in entry_points.items()]
        (folder / "entry_points.txt").write_text("\n".join([f"[{ENTRY_POINT_GROUP}]", *lines]))
        monkeypatch.syspath_prepend(tmp_path)

    return declare


@pytest.fixture
def example(install, monkeypatch):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    install(**project["entry-points"][ENTRY_POINT_GROUP])
    monkeypatch.syspath_prepend(EXAMPLE)
    yield
    sys.modules.pop("small_unet", None)


@pytest.fixture
def offer(install, monkeypatch):
    """Installs something as the network called `team`."""
    install(team="torch:team_network")
    return lambda network: monkeypatch.setattr(torch, "team_network", network, raising=False)


def first_scan(network, checkpoint=None):
    learner = make_learner("objects", classes=1, network=network)
    return next(learner.scan(checkpoint, [tank_farm(1).scene], progress=ignore))


def bodies_of(labels):
    imagery = labels.scene.imagery
    return sum(within(mask, 0, 0, imagery.width, imagery.height) for mask in labels.objects) > 0


@pytest.mark.parametrize("network", ["goupilleau", "small-unet"])
def test_another_network_learns_and_scans(example, network):
    learner = object_learner(steps=60, network=network)
    checkpoint = learner.train([tank_farm(0)], parent=None, seed=0, progress=ignore)
    assert score(learner.evaluate(checkpoint, [tank_farm(1)], progress=ignore)).f1 >= 0.9
    scan = first_scan(network, checkpoint)
    assert scan.variance.all()
    assert scan.embedding.shape == (6, 128)
    assert not first_scan(network).response.any()
    with pytest.raises(LearningError, match="Train a new one"):
        first_scan("default", checkpoint)


def test_the_papers_loss_is_weighted_cross_entropy_alone():
    training = find_recipe("goupilleau", None).training
    generator = torch.Generator().manual_seed(0)
    logits, noise = torch.randn(2, 3, 1, 2, 8, 8, generator=generator)
    crops = Crops(torch.zeros(3, 3, 8, 8), (noise > 1).float(), torch.ones(3, 1, 1, 8, 8))
    weight = torch.tensor(training.positive_weight)
    expected = functional.binary_cross_entropy_with_logits(logits, crops.targets, pos_weight=weight)
    assert segmentation_loss(logits, crops, training).item() == pytest.approx(2 * expected.item())
    assert training.weight_decay == 0


def test_a_teams_trained_model_scans_before_any_label_and_training_starts_from_it(
    example, tmp_path, monkeypatch
):
    from small_unet import SmallUNet

    torch.manual_seed(0)
    model, labels, unseen = SmallUNet(), tank_farm(0), tank_farm(1)
    truth = functional.avg_pool2d(torch.tensor(bodies_of(labels)).float()[None, None], 2)
    optimiser = torch.optim.Adam(model.parameters(), 0.03)
    for _ in range(40):
        optimiser.zero_grad()
        logits = model(torch.tensor(labels.scene.imagery.pixels).float())
        functional.binary_cross_entropy_with_logits(logits, truth).backward()
        optimiser.step()
    save_file(model.state_dict(), tmp_path / "team.safetensors")
    monkeypatch.setenv("SMALL_UNET_WEIGHTS", str(tmp_path / "team.safetensors"))
    del sys.modules["small_unet"]

    covered = bodies_of(unseen).reshape(2, 64, 3, 64).mean(axis=(1, 3)).ravel()
    np.testing.assert_allclose(first_scan("small-unet").response, covered, atol=0.02)
    learner = object_learner(steps=1, network="small-unet")
    checkpoint = learner.train([labels], parent=None, seed=0, progress=ignore)
    assert score(learner.evaluate(checkpoint, [unseen], progress=ignore)).f1 >= 0.9


def test_an_unknown_name_lists_the_known_ones(example):
    with pytest.raises(LearningError, match=r"'yolo'.*Choose from default, goupilleau, .*small-unet"):
        make_learner("objects", classes=1, network="yolo")


def own(trunk, head):
    return OwnNetwork(lambda: (trunk, head), trained=True)


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (nn.Identity(), "is not an OwnNetwork"),
        (OwnNetwork(lambda: 1 / 0, trained=True), "ZeroDivisionError"),
        (own(nn.Conv2d(4, 8, 1), nn.Conv2d(8, 1, 1)), "trying it raised RuntimeError"),
        (own(nn.Conv2d(3, 8, 1), nn.Conv2d(8, 1, 3)), "not a 1 × 1 convolution"),
        (own(nn.Conv2d(3, 8, 1, stride=8), nn.Conv2d(8, 1, 1)), "not 8 channels at stride 1, 2 or 4"),
    ],
)
def test_a_network_that_breaks_the_interface_is_refused_with_the_cause(offer, network, cause):
    offer(network)
    with pytest.raises(LearningError, match=f"'team' cannot be used: .*{cause}"):
        first_scan("team")


def test_a_package_that_cannot_be_imported_is_named(install):
    install(team="gone:network")
    with pytest.raises(LearningError, match="importing gone:network raised ModuleNotFoundError"):
        first_scan("team")


def test_a_wide_network_gets_a_small_embedding_and_may_not_change_under_its_models(offer):
    offer(own(nn.Conv2d(3, 150, 4, stride=4), nn.Conv2d(150, 3, 1, bias=False)))
    checkpoint = object_learner(steps=1, network="team").train(
        [tank_farm(0)], parent=None, seed=0, progress=ignore
    )
    assert first_scan("team", checkpoint).embedding.shape == (6, 128)
    offer(own(nn.Conv2d(3, 8, 4, stride=4), nn.Conv2d(8, 1, 1)))
    with pytest.raises(LearningError, match="layers of own-team, which may have changed"):
        first_scan("team", checkpoint)
