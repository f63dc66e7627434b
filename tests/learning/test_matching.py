from dataclasses import replace

import numpy as np
import pytest

from tests.learning.drawn import disc, ignore, labels_of, scene_of
from tilewise_worker.learning.interface import ObjectMask
from tilewise_worker.learning.objects.evaluation import count_outcomes
from tilewise_worker.learning.objects.instances import Thresholds, separate
from tilewise_worker.learning.objects.masks import core, iou, within


def box(x, y, width, height, class_index=0):
    return ObjectMask(class_index, x, y, np.ones((height, width), bool))


def counted(truths, found, *, width=128, tiles=None, asked=None):
    scene = scene_of(np.zeros((1, 3, 64, width), np.uint8), 64)
    labels = labels_of(scene, truths, tiles=tiles, classes=2)
    if asked is not None:
        labels = replace(labels, asked=np.array(asked))

    def detect(imagery, x, y, width, height):
        seen = (replace(mask, x=x, y=y, pixels=within(mask, x, y, width, height)) for mask in found)
        return [mask for mask in seen if mask.pixels.any()]

    return count_outcomes(labels, detect, ignore).tolist()


def test_iou_is_shared_over_joint_area():
    assert iou(box(0, 0, 10, 10), box(5, -5, 10, 10)) == 25 / 175
    assert iou(box(0, 0, 10, 10), box(30, 30, 10, 10)) == 0


@pytest.mark.parametrize(
    ("truths", "found", "expected"),
    [
        ([box(10, 10, 10, 10)], [box(10, 10, 5, 10)], [1, 0, 0]),
        ([box(10, 10, 10, 10)], [box(10, 10, 4, 10)], [0, 1, 1]),
        ([box(10, 10, 10, 10)], [box(10, 10, 5, 10), box(15, 10, 5, 10)], [1, 1, 0]),
        ([box(10, 10, 10, 10), box(20, 10, 10, 10)], [box(10, 10, 20, 10)], [1, 0, 1]),
        ([box(10, 10, 10, 10)], [box(10, 10, 10, 10, class_index=1)], [0, 1, 1]),
        ([box(10, 10, 10, 10)], [box(0, 0, 64, 64)], [0, 1, 1]),
        ([ObjectMask(0, 5, 5, np.zeros((2, 2), bool))], [], [0, 0, 0]),
    ],
    ids=["half", "under half", "split", "merged", "wrong class", "everything painted", "empty outline"],
)
def test_objects_match_one_to_one_at_half_overlap(truths, found, expected):
    assert counted(truths, found) == [expected, [0, 0, 0]]


@pytest.mark.parametrize("edge", [64, 1024])
def test_an_object_across_an_edge_counts_once(edge):
    across = [box(edge - 10, 10, 40, 10)]
    counts = np.array(counted(across, across, width=1200))
    assert counts.sum(axis=0).tolist() == counts[edge // 64].tolist() == [1, 0, 0]


def test_unlabelled_ground_is_not_counted():
    assert counted([box(70, 10, 10, 10)], [box(90, 40, 10, 10)], tiles=[0]) == [[0, 0, 0]]


def test_a_label_says_nothing_of_classes_it_was_not_asked_for():
    found = [box(10, 10, 10, 10, class_index=1), box(80, 10, 10, 10, class_index=1)]
    assert counted([], found, asked=[[True, False], [True, True]]) == [[0, 0, 0], [0, 1, 0]]


def maps_of(bodies, cores):
    inside = [sum(within(mask, 0, 0, 64, 64) for mask in masks) > 0 for masks in (bodies, cores)]
    return np.where(inside, np.float32(5), np.float32(-5))


def test_touching_objects_come_apart():
    touching = [disc(20, 20), disc(38, 20)]
    found = separate(maps_of(touching, map(core, touching)), Thresholds(), class_index=0, x=100, y=200)
    moved = [replace(mask, x=mask.x + 100, y=mask.y + 200) for mask in touching]
    assert [iou(*pair) > 0.95 for pair in zip(found, moved, strict=True)] == [True, True]


def test_specks_and_bodies_without_a_core_are_dropped():
    whole, speck, coreless = disc(20, 20), box(50, 5, 3, 3), disc(40, 50)
    maps = maps_of([whole, speck, coreless], [core(whole), speck])
    (found,) = separate(maps, Thresholds(smallest_area=20), class_index=0, x=0, y=0)
    assert iou(found, whole) == 1


def test_a_faint_core_neither_splits_an_object_nor_makes_one():
    long, faint = box(5, 5, 50, 10), disc(30, 40)
    maps = maps_of([long, faint], [box(8, 8, 4, 4), box(45, 8, 4, 4), core(faint)])
    maps[1, :, 20:] = maps[1, :, 20:].clip(max=Thresholds.peak - 0.1)
    (found,) = separate(maps, Thresholds(), class_index=0, x=0, y=0)
    assert iou(found, long) == 1
