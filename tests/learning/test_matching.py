from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from tests.learning.drawn import disc, ignore, labels_of, scene_of
from tilewise_worker.learning.interface import ObjectMask
from tilewise_worker.learning.objects.evaluation import verdicts
from tilewise_worker.learning.objects.finding import search
from tilewise_worker.learning.objects.instances import Candidate, Thresholds, separate
from tilewise_worker.learning.objects.masks import boxes, core, iou, within
from tilewise_worker.learning.verdicts import count_verdicts


def box(x, y, width, height, class_index=0):
    return ObjectMask(class_index, x, y, np.ones((height, width), bool))


def seeing(objects, *, margins=None, windows=None):
    """A detector that finds the part of each object that lies in its window."""

    def detect(imagery, x, y, width, height):
        if windows is not None:
            windows.append((x, y, width, height))
        for mask, margin in zip(objects, margins or [1] * len(objects), strict=True):
            seen = within(mask, x, y, width, height)
            for rows, columns in ndimage.find_objects(seen.astype(int)):
                part = ObjectMask(mask.class_index, x + columns.start, y + rows.start, seen[rows, columns])
                yield Candidate(part, margin)

    return detect


def blank(width, height=64):
    return scene_of(np.broadcast_to(np.uint8(0), (1, 3, height, width)), 64)


def counted(truths, found, *, width=128, tiles=None, asked=None):
    labels = labels_of(blank(width), truths, tiles=tiles, classes=2)
    if asked is not None:
        labels = replace(labels, asked=np.array(asked))
    findings = search(labels.scene, labels.tiles, seeing(found), ignore)
    return count_verdicts([labels], [verdicts(labels, findings)]).tolist()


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


def test_verdicts_say_what_a_lower_threshold_would_add():
    hit, faint, unseen, alarm, faint_alarm = (box(x, 10, 10, 10) for x in (0, 20, 40, 70, 90))
    labels = labels_of(blank(128), [hit, faint, unseen], tiles=[1, 0])
    detect = seeing([hit, faint, alarm, faint_alarm], margins=[2, -1, 3, -2])
    judged = verdicts(labels, search(labels.scene, labels.tiles, detect, ignore))
    assert sorted((each.mask.x, each.tile, each.margin, each.true) for each in judged) == [
        (0, 0, 2, True),
        (20, 0, -1, True),
        (40, 0, -np.inf, True),
        (70, 1, 3, False),
        (90, 1, -2, False),
    ]
    assert count_verdicts([labels] * 2, [judged, []]).tolist() == [[0, 1, 0], [1, 0, 2], [0, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("tiles", [[2], [2, 11], list(range(20))])
def test_an_object_far_longer_than_its_tile_is_found_whole_and_once(tiles):
    ship, elsewhere = box(150, 20, 900, 10), box(100, 40, 10, 10)
    found = search(blank(1280), np.array(tiles), seeing([ship, elsewhere]), ignore)
    assert boxes([each.mask for each in found if each.mask.y == 20]).tolist() == [[150, 20, 900, 10]]
    assert sorted(each.tile for each in found) == ([1, 9] if 1 in tiles else [9])


def test_an_object_anchored_where_there_is_no_tile_counts_in_one_that_it_reaches():
    scene = blank(128)
    (found,) = search(
        replace(scene, windows=scene.windows[:1]), np.array([0]), seeing([box(60, 5, 30, 9)]), ignore
    )
    assert found.tile == 0


def test_scattered_tiles_are_read_apart_and_neighbours_together():
    scene, windows = blank(1024, 1024), []
    search(scene, np.array([0, 255]), seeing([], windows=windows), ignore)
    search(scene, np.array([0, 1]), seeing([], windows=windows), ignore)
    assert windows == [(0, 0, 128, 128), (896, 896, 128, 128), (0, 0, 192, 128)]


def maps_of(bodies, cores):
    inside = [sum(within(mask, 0, 0, 64, 64) for mask in masks) > 0 for masks in (bodies, cores)]
    return np.where(inside, np.float32(5), np.float32(-5))


def sure(maps, thresholds, *, x=0, y=0):
    return [each.mask for each in separate(maps, thresholds, class_index=0, x=x, y=y) if each.margin > 0]


def test_touching_objects_come_apart():
    touching = [disc(20, 20), disc(38, 20)]
    found = sure(maps_of(touching, map(core, touching)), Thresholds(), x=100, y=200)
    moved = [replace(mask, x=mask.x + 100, y=mask.y + 200) for mask in touching]
    assert [iou(*pair) > 0.95 for pair in zip(found, moved, strict=True)] == [True, True]


def test_specks_and_bodies_without_a_core_are_dropped():
    whole, speck, coreless = disc(20, 20), box(50, 5, 3, 3), disc(40, 50)
    maps = maps_of([whole, speck, coreless], [core(whole), speck])
    (found,) = sure(maps, Thresholds(smallest_area=20))
    assert iou(found, whole) == 1


def test_a_faint_core_neither_splits_an_object_nor_makes_one():
    long, faint = box(5, 5, 50, 10), disc(30, 40)
    maps = maps_of([long, faint], [box(8, 8, 4, 4), box(45, 8, 4, 4), core(faint)])
    maps[1, :, 20:] = maps[1, :, 20:].clip(max=Thresholds.peak - 0.1)
    (found,) = sure(maps, Thresholds())
    assert iou(found, long) == 1
