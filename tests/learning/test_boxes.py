"""Objects of which only a box is known."""

from types import SimpleNamespace

import numpy as np
import pytest
from shapely import MultiPolygon, affinity, box

from tilewise_worker.learning.interface import LabelledScene
from tilewise_worker.learning.objects.evaluation import match
from tilewise_worker.learning.objects.examples import Examples
from tilewise_worker.tasks.masks import object_mask

CROSS = box(20, 38, 60, 42) | box(38, 20, 42, 60)


def mask(outline, angle=0, *, class_index=0, is_box=False):
    return object_mask(class_index, MultiPolygon([affinity.rotate(outline, angle, (40, 40))]), is_box=is_box)


@pytest.mark.parametrize("angle", [0, 30, 45])
def test_a_box_is_matched_by_the_box_around_a_finding_however_it_is_turned(angle):
    found, around = [mask(CROSS, angle)], box(20, 20, 60, 60)
    assert match([mask(around, angle, is_box=True)], found) == {0: 0}
    assert match([mask(around, angle)], found) == {}
    assert match([mask(box(35, 20, 75, 60), angle, is_box=True)], found) == {}


def test_a_tile_with_a_box_trains_its_class_neither_as_object_nor_as_background():
    scene = SimpleNamespace(imagery=None, windows=np.array([[0, 0, 64, 64], [64, 0, 64, 64]]))
    objects = [mask(box(5, 5, 15, 15), is_box=True), mask(CROSS), mask(CROSS, class_index=1)]
    labelled = LabelledScene(scene, np.arange(2), np.ones((2, 2), bool), np.zeros(2, bool), objects)
    examples = Examples([labelled], 2, most_shrink=1, cores=False, progress=lambda share: None)
    assert [tile.asked.tolist() for tile in examples.tiles] == [[False, True], [True, True]]
    assert [one.class_index for _, one in examples.objects] == [1]
