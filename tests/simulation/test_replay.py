from copy import deepcopy

import numpy as np
import pytest
from PIL import Image

from tests.simulation.invoking import column, rows_in, simulate
from tilewise.loop import policy
from tilewise_cli.simulation import draws, replay, store
from tilewise_worker.learning.grid import overlapping
from tilewise_worker.learning.objects.masks import boxes


@pytest.fixture
def rankings(monkeypatch):
    """Each pool that was ranked, and its ranking."""
    seen, rank = [], replay.rank

    def watched(strategy, pool, **options):
        picks = rank(strategy, pool, **options)
        seen.append((deepcopy(pool), [pick.index for pick in picks]))
        return picks

    monkeypatch.setattr(replay, "rank", watched)
    return seen


def test_there_is_a_row_for_each_strategy_seed_and_round(airfields, learner, tmp_path):
    rows = simulate(airfields, tmp_path, strategy=["auto", "random"], seeds=2)
    assert list(rows[0])[:6] == ["strategy", "seed", "labels", "precision", "recall", "f1"]
    assert [(row["strategy"], row["seed"], row["labels"]) for row in rows] == [
        (strategy, seed, labels)
        for seed in "01"
        for strategy in ("auto", "random")
        for labels in ("6", "14", "22", "26")
    ]
    assert set(column(rows, "f1_iou50")) == {0}
    assert set(column(rows, "f1")) == {1}, "Painting the whole scene touches every aircraft."
    assert column(rows, "positives", labels=6) == [2] * 4
    assert min(column(rows, "seconds")) >= 0


def test_each_training_has_all_labels_so_far_and_starts_from_the_last_model(airfields, learner, tmp_path):
    simulate(airfields, tmp_path, strategy="k-center")
    first, second, third, fourth = learner.lessons
    assert [lesson.parent for lesson in learner.lessons] == [None, 0, 1, 2]
    assert first.tiles < second.tiles < third.tiles < fourth.tiles
    assert learner.scanned == [0, 1, 2]


def test_strategies_share_the_start_and_random_is_never_scanned(airfields, learner, tmp_path):
    simulate(airfields, tmp_path, strategy=["random", "bald", "core-set"], budget=14)
    assert [lesson.parent for lesson in learner.lessons] == [None, 0, 0, 0]
    assert learner.scanned == [0]
    assert learner.examined == [0, 1, 2, 3]
    simulate(airfields, tmp_path / "random", strategy="random")
    assert learner.scanned == [0]


def test_the_test_scenes_are_never_labelled_and_decide_nothing(airfields, learner, tmp_path):
    simulate(airfields, tmp_path / "good", strategy="auto", budget=128, batch=61)
    learner.margin = -99
    simulate(airfields, tmp_path / "bad", strategy="auto", budget=128, batch=61)
    assert len(learner.examined_scenes) == 1
    assert not learner.examined_scenes & {scene for scene, _ in learner.lessons[-1].tiles}
    assert [each.tiles for each in learner.lessons[:3]] == [each.tiles for each in learner.lessons[3:]]
    assert [each.parent for each in learner.lessons[3:]] == [None, 3, 4]


def test_a_labelled_tile_brings_its_objects_whole_and_no_others(airfields, learner, tmp_path):
    simulate(airfields, tmp_path, strategy="random", budget=128, batch=122)
    start, everything = (
        [mask for each in lesson.labelled for mask in each.objects] for lesson in learner.lessons
    )
    assert 0 < len(start) < len(everything)
    assert {id(mask) for mask in start} < {id(mask) for mask in everything}
    for labels in learner.lessons[0].labelled:
        assert all(
            len(overlapping(labels.scene.windows[labels.tiles], *box)) for box in boxes(labels.objects)
        )


def test_a_seed_gives_the_same_labels_whatever_else_is_run(airfields, learner, tmp_path):
    simulate(airfields, tmp_path / "all", strategy=["bald", "random"], seeds=2)
    together = learner.lessons[-1].tiles
    simulate(airfields, tmp_path / "alone", strategy="random", first_seed=1)
    assert learner.lessons[-1].tiles == together
    assert learner.lessons[0].tiles != learner.lessons[-4].tiles


def test_labelling_ahead_takes_half_a_round_from_the_last_reserve(airfields, learner, rankings, tmp_path):
    rows = simulate(airfields, tmp_path, strategy="bald+ahead")
    assert column(rows, "labels") == [6, 14, 22, 26]
    (start, first), (second_pool, second), (third_pool, _) = rankings
    assert len(first) == policy.ranking_length(8)
    assert set(np.flatnonzero(second_pool.labelled & ~start.labelled)) == set(first[: 8 + 4])
    assert set(np.flatnonzero(third_pool.labelled & ~second_pool.labelled)) == set(second[: 4 + 2])
    assert [pool.batch for pool, _ in rankings] == [8, 4, 2]


def test_a_strategy_and_its_ahead_twin_share_the_first_round(airfields, learner, tmp_path):
    simulate(airfields, tmp_path, strategy=["auto", "auto+ahead"], budget=22)
    assert [lesson.parent for lesson in learner.lessons] == [None, 0, 1, 1]
    assert learner.scanned == [0, 1]


def test_a_cold_start_ranks_without_a_model(airfields, learner, rankings, tmp_path):
    rows = simulate(airfields, tmp_path, strategy="auto", start=0, batch=30, budget=60, seeds=2)
    assert column(rows, "labels") == [30, 60] * 2
    assert [pool.has_model for pool, _ in rankings] == [False, True] * 2
    assert learner.scanned == [None, 0, None, 2]


def test_only_the_first_model_scans_most_of_a_large_pool(airfields, learner, rankings, tmp_path):
    learner.cost = 1 / 32
    simulate(airfields, tmp_path, strategy="bald", start=4, batch=2, budget=8)
    first, second = learner.scanned_tiles
    assert first > 2 * second
    assert [(pool.candidates | pool.labelled).sum() for pool, _ in rankings] == [first, second]
    assert [pool.labelled.sum() for pool, _ in rankings] == [4, 6]


def test_labels_that_teach_nothing_score_zero(airfields, learner, tmp_path):
    (row,) = simulate(airfields, tmp_path, strategy="auto", start_positive=0, budget=6)
    assert (row["precision"], row["recall"], row["f1"], row["f1_iou50"]) == ("", "0.0", "0.0", "0.0")


def test_random_alone_goes_beyond_the_budget(airfields, learner, tmp_path):
    rows = simulate(airfields, tmp_path, strategy=["bald", "random"], random_at=[100, 50], score_from=22)
    assert column(rows, "labels", strategy="bald") == [22, 26]
    assert column(rows, "labels", strategy="random") == [22, 26, 50, 100]
    assert len(learner.examined) == 6


def test_unlimited_has_every_positive_tile_and_a_tenth_negative(airfields, learner, tmp_path):
    positive, start = np.arange(1000) < 180, np.isin(np.arange(1000), [0, 500, 501])
    labelled = draws.unlimited(positive, start, np.random.default_rng(0))
    assert labelled.sum() == 200
    assert labelled[positive | start].all()

    rows = simulate(airfields, tmp_path, strategy=["unlimited", "random"], budget=128, batch=122)
    assert column(rows, "positives", strategy="unlimited") == column(rows, "positives", strategy="random")
    assert column(rows, "labels", strategy="unlimited")[-1] < 128


def test_an_interrupted_run_keeps_its_rows_and_reports_them(airfields, learner, tmp_path):
    train = learner.train

    def interrupted(*arguments, **options):
        if len(learner.lessons) == 2:
            assert column(rows_in(tmp_path), "labels") == [6, 14]
            raise MemoryError
        return train(*arguments, **options)

    learner.train = interrupted
    with pytest.raises(MemoryError):
        simulate(airfields, tmp_path)
    assert "auto, 14 labels" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_cache_spares_ingest_but_not_for_another_tile_size(airfields, learner, monkeypatch, tmp_path):
    ingested, ingest = [], store.ingest_scene
    monkeypatch.setattr(
        store, "ingest_scene", lambda *a, **k: ingested.append(k["tile_size"]) or ingest(*a, **k)
    )
    for size in (64, 64, 96):
        simulate(
            airfields, tmp_path / "out", cache=tmp_path / "cache", tile_size=size, budget=6, overwrite=True
        )
    assert ingested == [64] * 3 + [96] * 3
    assert len(rows_in(tmp_path / "out")) == 2


@pytest.mark.parametrize(("margin", "recall"), [(1, 1), (-1, 0)])
def test_change_is_scored_at_the_models_own_threshold(towns, learner, tmp_path, margin, recall):
    learner.margin = margin
    truth = np.asarray(Image.open(towns["truth"] / "2.png")) > 127
    changed = np.mean(truth.reshape(12, 32, 12, 32).mean(axis=(1, 3)) > 0.1)
    last = simulate(towns, tmp_path, strategy="random")[-1]
    assert float(last["recall"]) == recall
    assert float(last["error"]) == pytest.approx(1 - changed if recall else changed, abs=1e-4)
