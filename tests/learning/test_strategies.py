import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.interface import Scan
from tilewise_worker.learning.scans import join_scans
from tilewise_worker.learning.strategies import STRATEGIES, Pool, auto, rank
from tilewise_worker.learning.strategies.geometry import greedy_k_center
from tilewise_worker.learning.strategies.herding import herd


def pool_of(tiles, *, seed=0, has_model=True, **columns):
    rng = np.random.default_rng(seed)
    drawn = Scan(*rng.random((4, tiles), np.float32), rng.normal(size=(tiles, 8)).astype(np.float16))
    scan = replace(drawn, **{name: np.asarray(value, np.float32) for name, value in columns.items()})
    return Pool(scan, np.ones(tiles, bool), np.zeros(tiles, bool), np.ones(tiles, np.float32), has_model)


def with_labelled(pool, labelled):
    return replace(pool, labelled=labelled, candidates=~labelled)


def ranked(strategy, pool, count, seed=0):
    return [pick.index for pick in rank(strategy, pool, count=count, seed=seed)]


def clusters(sizes):
    """Each tile's cluster, and embeddings in tight, distant clusters."""
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    return cluster, 10 * np.eye(8)[cluster] + np.random.default_rng(0).normal(0, 0.1, (len(cluster), 8))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("strategy", STRATEGIES)
@settings(max_examples=60, deadline=None)
@given(
    tiles=st.integers(0, 300),
    count=st.integers(0, 120),
    batch=st.none() | st.integers(1, 60),
    has_model=st.booleans(),
    flaw=st.sampled_from([None, "identical", "zero", "some NaN", "all NaN", "infinite", "no data"]),
    seed=st.integers(0, 2**63 - 1),
)
def test_every_strategy_keeps_the_contract(strategy, tiles, count, batch, has_model, flaw, seed):
    rng = np.random.default_rng(seed)
    state = rng.choice(
        ["candidate", "labelled", "skipped or held out"], tiles, p=rng.dirichlet([3, 0.5, 0.5])
    )
    pool = pool_of(tiles, seed=seed, has_model=has_model)
    pool = replace(pool, candidates=state == "candidate", labelled=state == "labelled", batch=batch)
    for values in vars(pool.scan).values():
        if flaw in ("identical", "zero", "all NaN"):
            values[:] = {"identical": 0.3, "zero": 0, "all NaN": np.nan}[flaw]
        elif flaw in ("some NaN", "infinite"):
            values[rng.random(values.shape) < 0.2] = np.nan if flaw == "some NaN" else np.inf
    if flaw == "no data":
        pool.coverage[:] = 0

    picks = rank(strategy, pool, count=count, seed=seed)

    indices = [pick.index for pick in picks]
    assert len(indices) == len(set(indices)) == min(count, pool.candidates.sum())
    assert pool.candidates[indices].all()
    assert all(type(pick.index) is int and pick.reason.endswith(".") for pick in picks)
    assert picks == rank(strategy, pool, count=count, seed=seed)


def test_an_unknown_strategy_names_the_known_ones():
    with pytest.raises(LearningError, match="auto, dropout-variance, core-set, k-center, bald, random"):
        ranked("best", pool_of(5), 1)


def test_dropout_variance_ranks_within_the_top_twentieth_by_response():
    pool = pool_of(100, response=np.arange(100), variance=100 - np.arange(100))
    assert ranked("dropout-variance", pool, 3) == [95, 96, 97]


def test_preselection_never_keeps_fewer_than_are_asked_for():
    pool = pool_of(100, response=np.arange(100))
    assert sorted(ranked("random-preselected", pool, 20)) == list(range(80, 100))


def test_bald_ranks_the_whole_pool():
    pool = pool_of(100, response=np.arange(100), bald=100 - np.arange(100))
    assert ranked("bald", pool, 3) == [0, 1, 2]


def test_random_follows_its_seed_and_ignores_the_model():
    assert ranked("random", pool_of(100), 9) == ranked("random", pool_of(100, seed=1, has_model=False), 9)
    assert ranked("random", pool_of(100), 9) != ranked("random", pool_of(100), 9, seed=1)


def test_k_center_takes_the_farthest_tile_each_time():
    pool = with_labelled(pool_of(5, embedding=[[0], [1], [4], [9], [10.5]]), np.arange(5) == 0)
    assert ranked("k-center", pool, 4) == [4, 2, 3, 1]


def test_core_set_solves_for_the_batch_and_ranks_the_reserve_after_it():
    embedding = [[0], [10], [11], [12], [30], [31], [32], [100]]
    pool = with_labelled(pool_of(8, embedding=embedding), np.arange(8) == 0)
    ranking = ranked("core-set", replace(pool, batch=2), 7)
    assert ranking[:3] == [5, 2, 7], "The middle of each cluster, and only then the outlier."
    assert ranked("k-center", pool, 7)[:2] == [7, 6]


@pytest.mark.parametrize("strategy", ["dropout-variance", "core-set", "k-center", "random-preselected"])
def test_the_first_papers_strategies_stay_within_the_preselection(strategy):
    pool = with_labelled(pool_of(420, response=np.arange(420)), np.arange(420) >= 400)
    assert set(ranked(strategy, pool, 20)) == set(range(380, 400))
    assert set(ranked(strategy, pool, 5)) < set(range(380, 400))


def test_k_center_picks_as_the_plain_algorithm_does():
    points = np.random.default_rng(0).integers(0, 500, (2000, 6)).astype(np.float32)
    points, centres = points[10:], points[:10]
    distance, expected = cdist(points, centres).min(axis=1), []
    for _ in range(400):
        expected.append(distance.argmax())
        distance = np.minimum(distance, cdist(points, points[expected[-1:]])[:, 0])
    assert greedy_k_center(points, centres, 400) == expected


def test_herding_picks_as_the_plain_algorithm_does():
    rng = np.random.default_rng(0)
    points, labelled, weights = rng.random((100, 4), "f"), rng.random((3, 4), "f"), rng.random(100, "f")
    radius = 0.5 * np.median(cdist(points, points, "sqeuclidean"))
    kernel = np.exp(-cdist(np.vstack([points, labelled]), points, "sqeuclidean") / radius)
    taken = [100, 101, 102]
    for _ in range(12):
        taken.append((np.maximum(kernel[:100], kernel[taken].max(axis=0)) @ weights).argmax())
    assert herd(points, labelled, 12, weights=weights, fitness=np.ones(100, "f"), reach=0.5) == taken[3:]


@pytest.mark.parametrize("strategy", sorted(set(STRATEGIES) - {"random"}))
def test_a_cold_start_covers_unlabelled_clusters_before_outliers(strategy):
    cluster, embedding = clusters([200, 100, 60, 30, 1])
    pool = with_labelled(pool_of(len(cluster), has_model=False, embedding=embedding), np.arange(391) == 0)
    assert cluster[ranked(strategy, pool, 3)].tolist() == [1, 2, 3]


def test_auto_spreads_over_uncertain_clusters_and_checks_a_certain_one():
    cluster, embedding = clusters([40, 30, 20, 1900])
    pool = pool_of(len(cluster), embedding=embedding, uncertainty=np.array([0.9, 0.8, 0.7, 0])[cluster])
    picked = cluster[ranked("auto", pool, 32)]
    assert picked[:3].tolist() == [0, 1, 2]
    assert 1 <= (picked == 3).sum() <= 4


def test_auto_ranks_more_tiles_than_it_can_herd(monkeypatch):
    monkeypatch.setattr(auto, "MOST_HERDED", 20)
    assert len(set(ranked("auto", pool_of(200), 90))) == 90


@pytest.mark.parametrize("has_model", [True, False])
@pytest.mark.parametrize("strategy", sorted(set(STRATEGIES) - {"random"}))
def test_slivers_are_not_offered_while_full_tiles_remain(strategy, has_model):
    pool = pool_of(400, has_model=has_model)
    pool.coverage[::2] = 1 / 512
    assert (pool.coverage[ranked(strategy, pool, 20)] == 1).all()


def test_joined_scans_keep_their_order():
    first, second = pool_of(3).scan, pool_of(2, seed=1).scan
    for name, joined in vars(join_scans([first, second])).items():
        assert joined.tolist() == getattr(first, name).tolist() + getattr(second, name).tolist()
    assert len(join_scans([]).response) == 0


def test_ranking_and_scoring_do_not_import_torch():
    modules = ", ".join(f"tilewise_worker.learning.{name}" for name in ("strategies", "scans", "metrics"))
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"], check=True
    )
