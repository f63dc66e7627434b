import json
import shutil

import numpy as np
import pytest
from PIL import Image

from tests.simulation.invoking import column, simulate
from tilewise.errors import TilewiseError


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"strategy": "best"}, "no strategy called 'best'. Choose from auto, "),
        ({"start": 30}, "--start is 30, but --budget"),
        ({"start_positive": 7}, "the start set has 6 tiles"),
        ({"start": 100, "start_positive": 100, "budget": 100}, "needs 100 positive tiles"),
        ({"budget": 129}, "needs 129 labels, but the pool has 128 tiles"),
        ({"random_at": 500}, "needs 500 labels"),
        ({"random_at": 26}, "within the budget"),
        ({"random_at": 50, "strategy": "auto"}, "Add --strategy random"),
        ({"score_from": 27}, "beyond the budget"),
        ({"class": "boat"}, "no category boat. The categories are aircraft, "),
        ({"class": "<b>ship</b>"}, "F1 cannot be measured"),
        ({"images": "nowhere"}, "nowhere is not a folder"),
        ({"truth": "nowhere"}, "nowhere does not exist"),
        ({"test_scenes": "nowhere"}, "nowhere is not a file"),
        ({"network": "largest"}, "no network called 'largest'"),
        ({"device": "abacus"}, "'abacus' is not a device"),
    ],
)
def test_a_bad_option_is_explained(changes, message, airfields, tmp_path):
    with pytest.raises(TilewiseError, match=message):
        simulate(airfields, tmp_path, **changes)
    assert not (tmp_path / "curves.csv").exists()


def test_results_are_not_replaced_unasked(airfields, learner, tmp_path):
    simulate(airfields, tmp_path, budget=6)
    with pytest.raises(TilewiseError, match=r"already holds .* --overwrite"):
        simulate(airfields, tmp_path)
    with pytest.raises(TilewiseError, match="cannot be made"):
        simulate(airfields, tmp_path / "curves.csv")


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"file_name": "other.tif"}, "has nothing for the scene 'field-0'"),
        ({"file_name": "val/field-1.tif"}, "lists two images called 'field-1'"),
        ({"width": 1024}, "are for 1024 × 512 pixels, but its scene is 512 × 512"),
    ],
)
def test_annotations_must_fit_the_images(record, message, airfields, tmp_path):
    coco = json.loads(airfields["truth"].read_text())
    coco["images"][0] |= record
    (tmp_path / "truth.json").write_text(json.dumps(coco))
    with pytest.raises(TilewiseError, match=message):
        simulate(airfields, tmp_path, truth=tmp_path / "truth.json")


@pytest.mark.parametrize("folder", ["before", "after", "truth"])
def test_a_pair_needs_all_three_files(folder, towns, tmp_path):
    partial = shutil.copytree(towns[folder], tmp_path / "partial", ignore=shutil.ignore_patterns("1.*"))
    with pytest.raises(TilewiseError, match="partial has nothing for the scene '1'"):
        simulate(towns, tmp_path, **{folder: partial})


def test_a_test_scene_cannot_also_be_in_the_pool_under_another_name(airfields, tmp_path):
    images = shutil.copytree(airfields["images"], tmp_path / "images")
    shutil.copy(images / "field-1.tif", images / "field-2.tif")
    with pytest.raises(TilewiseError, match="'field-1' has the same pixels as the pool's 'field-2'"):
        simulate(airfields, tmp_path, images=images)


def test_objects_can_come_from_masks(airfields, learner, tmp_path):
    mask = np.zeros((512, 512), np.uint8)
    mask[60:70, 10:20] = mask[300:310, 300:310] = 255
    for seed in range(3):
        Image.fromarray(mask).save(tmp_path / f"field-{seed}.png")
    (tmp_path / "._field-0.png").write_bytes(b"left by macOS")
    rows = simulate(airfields, tmp_path, truth=tmp_path, strategy="unlimited")
    assert column(rows, "positives") == [2, 2 * 3]


def test_a_list_of_every_scene_leaves_no_pool(airfields, tmp_path):
    (tmp_path / "all.txt").write_text("field-0\nfield-1\nfield-2\n")
    with pytest.raises(TilewiseError, match="leaves no pool"):
        simulate(airfields, tmp_path, test_scenes=tmp_path / "all.txt")
