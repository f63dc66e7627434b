"""How the object network is fed and fitted."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from tests.learning.drawn import disc, draw, ignore, labels_of, scene_of, tank_farm
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.objects.crops import Cropping, cut_out, warp
from tilewise_worker.learning.objects.examples import Examples
from tilewise_worker.learning.objects.mistakes import find_mistakes
from tilewise_worker.learning.objects.network import Segmenter, shrunk
from tilewise_worker.learning.objects.training import Training, fit

CPU = torch.device("cpu")
BRIEF = Training(least_crops=32, most_crops=32, batch=16)


def examples_of(labels, *, classes=1, most_shrink=4):
    return Examples([labels], classes, most_shrink=most_shrink, cores=True, progress=ignore)


def on_black(objects, *, unlabelled=(), classes=1):
    pixels = np.zeros((3, 256, 511), np.uint8)
    for mask in [*objects, *unlabelled]:
        draw(pixels, mask)
    return labels_of(scene_of(pixels[None], 256), objects, classes=classes)


class Cramped(nn.Module):
    """A trunk that fails when it is given more than `room` crops."""

    def __init__(self, room, fail):
        super().__init__()
        self.room, self.fail, self.crops = room, fail, 0

    def forward(self, pixels):
        if len(pixels) > self.room:
            self.fail()
        self.crops += len(pixels) * self.training
        return pixels / 255


def fill_the_cpu():
    torch.empty(2**60, dtype=torch.uint8)


def fill_the_gpu():
    raise torch.OutOfMemoryError


def fitted(trunk, training=BRIEF):
    network = Segmenter(trunk, 3, 1)
    return network, fit(network, examples_of(tank_farm(0)), training, device=CPU, seed=0, progress=ignore)


@pytest.mark.parametrize("fail", [fill_the_cpu, fill_the_gpu])
def test_the_batch_halves_until_it_fits_and_no_crop_is_lost(fail):
    network, used = fitted(Cramped(5, fail))
    assert (used.batch, network.trunk.crops) == (4, 32)
    with pytest.raises(LearningError, match="ran out of memory"):
        fitted(Cramped(0, fail))


def test_other_failures_are_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="shape"):
        fitted(Cramped(5, lambda: torch.zeros(3).view(2)))


def test_batches_with_no_positive_teach_background():
    labels = on_black([disc(20, 20)])
    network, empty = Segmenter(Cramped(16, None), 3, 1), Cropping(size=32, near_object=0, near_mistake=0)
    before = network.head.bias.detach().clone()
    training = replace(BRIEF, least_crops=2, most_crops=2, batch=1, weight_decay=0, cropping=empty)
    fit(network, examples_of(labels), training, device=CPU, seed=0, progress=ignore)
    assert (network.head.bias < before).all()


@pytest.mark.parametrize(("radii", "shrink"), [([6], 1), ([15], 2), ([70], 4), ([70, 6], 1)])
def test_the_smallest_class_sets_the_working_scale(radii, shrink):
    objects = [disc(100 + 256 * index, 100, radius, index) for index, radius in enumerate(radii)]
    labels = on_black(objects, classes=2)
    examples = examples_of(labels, classes=2)
    assert examples.shrink == shrink
    assert examples.layers(1).shape == (8, 256 // shrink, -(-255 // shrink))
    assert examples_of(labels, classes=2, most_shrink=1).shrink == 1


@pytest.mark.parametrize("factor", [2, 4])
def test_shrinking_averages(factor):
    pixels = torch.randint(256, (2, 3, 8, 16), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
    assert (shrunk(pixels, factor) - nn.functional.avg_pool2d(pixels.float(), factor)).abs().max() <= 0.5


def test_targets_follow_the_pixels_through_every_warp():
    examples = examples_of(on_black([disc(100, 100, 15), disc(250, 30, 12)]))
    cutouts = cut_out(examples, None, Cropping(colour=0), 32, np.random.default_rng(0))
    crops = warp(cutouts, 64, CPU)
    assert crops.targets[:16, 0, 0].amax(dim=(1, 2)).min() > 0.9
    assert (crops.pixels[:, 0] / 240 - crops.targets[:, 0, 0]).abs().max() < 0.02


def test_mistakes_are_found_where_something_unlabelled_looks_like_an_object():
    examples = examples_of(on_black([disc(100, 100, 15)], unlabelled=[disc(256 + 200, 60, 15)]))
    sees_white = Segmenter(Cramped(1, None), 3, 1)
    sees_white.adopt_head(torch.full((1, 3, 1, 1), 10.0), torch.tensor([-20.0]))
    rng = np.random.default_rng(0)
    mistakes = find_mistakes(sees_white, examples, area=examples.area, device=CPU, rng=rng)
    for tile, centre in (mistakes.draw(rng) for _ in range(20)):
        assert tile == 1
        assert np.abs(centre * examples.shrink - (200, 60)).max() < 32
