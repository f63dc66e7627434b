"""Rule 8: evaluation is by ground."""

from collections import Counter

import numpy as np
import pytest
from shapely import box

from tests.raster.samples import utm
from tests.support.imagery import TILE, add_pair, raster, true_answer
from tilewise.evaluation import samples


@pytest.fixture
def project(admin):
    return admin.new_project("objects", tile_size=64, total=0)


def roles(project, scene):
    return Counter(tile["role"] for tile in project.every("/tiles", scene_id=scene["id"]))


def hold_out(project, scene):
    return project.call("PATCH", f"/scenes/{scene['id']}", {"role": "evaluation"})


def test_another_date_of_held_out_ground_is_held_out_too_whenever_it_arrives(project, tmp_path):
    first, earlier, far = (
        project.add_scene(raster(tmp_path, seed=seed, **utm(x=east, metres=1)))
        for seed, east in enumerate([0, 8, 5000])
    )
    project.settled()
    hold_out(project, first)
    later = project.add_scene(raster(tmp_path, seed=9, **utm(x=-8, metres=1)))
    project.settled()

    assert roles(project, earlier) == roles(project, later) == {"evaluation": 4}
    assert roles(project, far) == {"pool": 4}


def test_pool_tiles_on_or_beside_held_out_ground_are_excluded_until_it_returns(project, tmp_path):
    held = project.add_scene(raster(tmp_path, **utm(metres=1)), role="evaluation")
    beside = project.add_scene(
        raster(tmp_path, seed=1, pixels=np.full((3, 64, 320), 99, np.uint8), **utm(x=100, metres=1))
    )
    project.settled()

    assert [tile["role"] for tile in project.every("/tiles", scene_id=beside["id"])] == ["excluded"] * 2 + [
        "pool"
    ] * 3
    project.call("PATCH", f"/scenes/{held['id']}", {"role": "pool"})
    assert roles(project, beside) == {"pool": 5}


def test_a_share_is_whole_sites_where_there_are_many(project, tmp_path):
    for seed in range(10):
        project.add_scene(raster(tmp_path, seed=seed, size=64))
    project.settled()

    assert project.post("/evaluation/holdouts", {"share": 0.2}) == {"sites": 2, "blocks": 0}


def test_a_share_is_buffered_blocks_where_there_are_few(project, tmp_path):
    project.add_scene(raster(tmp_path, size=1024))
    project.settled()
    assert project.post("/evaluation/holdouts", {"share": 0.25}) == {"sites": 0, "blocks": 4}

    ground = {
        role: [box(t["x"], t["y"], t["x"] + 64, t["y"] + 64) for t in project.every("/tiles", role=role)]
        for role in ("pool", "evaluation")
    }
    assert len(ground["evaluation"]) == 64
    assert min(pool.distance(held) for pool in ground["pool"] for held in ground["evaluation"]) >= 64


def test_ground_that_a_model_trained_on_cannot_evaluate(ready_project):
    project = ready_project(batch=8)
    for tile in project.every("/tiles")[:8]:
        project.label(tile, true_answer(tile))
    project.settled()

    path = f"/scenes/{project.every('/scenes')[0]['id']}"
    assert "has trained on this ground" in project.refusal(409, "PATCH", path, {"role": "evaluation"})
    assert project.get(path)["role"] == "pool"


def test_queued_evaluation_tiles_come_first_spend_nothing_and_score_the_model(admin, tmp_path):
    project = admin.new_project(tile_size=TILE, batch=8)
    add_pair(project, tmp_path)
    add_pair(project, tmp_path, "held", seed=1, role="evaluation")
    project.settled()
    for tile in project.every("/tiles", role="pool")[:8]:
        project.label(tile, true_answer(tile))
    assert project.settled()["model"]["f1"] is None

    project.call("PUT", "/evaluation/sample", {"tiles": 12})
    assert project.settled()["tiles"]["sampled"] == 12
    sample = project.leased_tiles(12)
    for tile in sample:
        project.label(tile, true_answer(tile))
    status = project.settled()

    assert {tile["role"] for tile in sample} == {"evaluation"}
    assert (status["budget"]["spent"], status["budget"]["evaluation"]) == (8, 12)
    model = status["model"]
    assert (model["number"], model["labels"], model["evaluation_labels"]) == (1, 8, 12)
    assert 0.5 < model["f1_low"] <= model["f1"] <= model["f1_high"]


def test_a_sample_favours_high_scores_and_its_weights_undo_that():
    scores = np.random.default_rng(0).random(2000).astype(np.float32)
    positive, estimates = scores > 0.93, []
    for seed in range(40):
        strata, drawn = samples.draw(scores, count=90, seed=seed)
        weights = np.bincount(strata)[strata[drawn]] / np.bincount(strata[drawn])[strata[drawn]]
        estimates.append(weights[positive[drawn]].sum())
        assert positive[drawn].mean() > 4 * positive.mean()

    assert np.mean(estimates) == pytest.approx(positive.sum(), rel=0.05)


def test_a_site_given_later_takes_its_scenes_out_of_the_pool_with_it(project, tmp_path):
    files = [raster(tmp_path, seed=seed) for seed in range(3)]
    held, again, patched = (project.add_scene(file) for file in files)
    project.settled()
    project.add_scene(files[0], site="port", role="evaluation")
    project.add_scene(files[1], site="port")
    project.call("PATCH", f"/scenes/{patched['id']}", {"site": "port"})

    assert roles(project, held) == roles(project, again) == roles(project, patched) == {"evaluation": 4}


def test_a_held_out_file_that_fails_leaves_its_site_in_the_pool(project, tmp_path):
    good = project.add_scene(raster(tmp_path), site="port")
    broken = raster(tmp_path, seed=1)
    broken.write_bytes(broken.read_bytes()[:20_000])
    project.add_scene(broken, site="port", role="evaluation")

    assert project.settled()["scenes"]["failed"] == 1
    assert roles(project, good) == {"pool": 4}


def test_held_out_blocks_come_back_from_the_archive(project, tmp_path):
    scene = project.add_scene(raster(tmp_path, size=512))
    project.settled()
    project.post("/evaluation/holdouts", {"share": 0.25})
    before = roles(project, scene)
    assert project.get("/status")["tiles"] == {**before, "outside": 0, "sampled": 0}
    for role in ("archived", "pool"):
        project.call("PATCH", f"/scenes/{scene['id']}", {"role": role})

    assert roles(project, scene) == before
