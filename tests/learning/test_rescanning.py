"""Which tiles are scanned before a ranking, and between two."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tilewise_worker.learning.grid import CELL
from tilewise_worker.learning.rescanning import Known, before_ranking, between_rankings, number_cells
from tilewise_worker.learning.scans import blank_scan
from tilewise_worker.learning.strategies import rank

TILES = 4000
COSTS = np.full(TILES, 1 / 256)
NONE, ALL = np.zeros(TILES, bool), np.ones(TILES, bool)


def unseen():
    never = np.full(TILES, -1, np.int32)
    return Known(blank_scan(TILES), never, NONE.copy(), np.ones(TILES, np.float32), np.arange(TILES) // 4)


def scanned_by_the_model_before(seed=0):
    known = replace(unseen(), scanned_by=np.ones(TILES, np.int32))
    known.scan.response[:], known.scan.uncertainty[:] = np.random.default_rng(seed).random((2, TILES)) + 1e-6
    return known


def look(known, *, labelled=NONE, picks=8, is_trained=True, costs=COSTS, others=NONE, seed=0):
    candidates = ~labelled & ~others
    among = {"candidates": candidates, "labelled": labelled, "others": others}
    return before_ranking(known, costs, **among, picks=picks, is_trained=is_trained, seed=seed)


def test_a_new_pool_is_sampled_by_whole_cells_and_a_first_model_sees_four_times_as_much():
    cold, other_seed = (look(unseen(), is_trained=False, seed=seed) for seed in (0, 1))
    assert (len(cold), len(np.unique(cold // 4))) == (256, 64)
    assert cold.max() - cold.min() > TILES / 2
    assert cold.tolist() != other_seed.tolist()
    assert len(look(unseen())) == 1024


def test_a_new_model_scans_the_labelled_the_best_leads_and_then_new_scenes():
    known, labelled = scanned_by_the_model_before(), np.arange(TILES) < 300
    known.scanned_by[3900:], known.scan.response[3900:] = -1, 0
    rows = set(look(known, labelled=labelled).tolist())
    assert len(rows) == 300 + 256
    assert rows >= set(range(300))
    for scores in (known.scan.uncertainty, known.scan.response):
        assert rows >= set(300 + np.argsort(-scores[300:3900])[:90])
    assert len(rows & set(range(3900, TILES))) == 64


def test_the_slice_rotates_until_every_tile_has_been_seen_again():
    known = scanned_by_the_model_before()
    for model in range(2, 2 + TILES // 64):
        known.scanned_by[look(known, seed=model)] = model
    assert known.scanned_by.min() > 1


def test_what_is_cheap_to_score_comes_before_what_has_never_been_seen():
    known = unseen()
    known.scanned_by[:2000] = 0
    rows = look(known, costs=np.where(known.scanned_by == 0, 1e-5, 1 / 16))
    assert set(rows.tolist()) >= set(range(2000))


def test_a_first_model_looks_beyond_what_the_cold_start_saw_where_that_is_no_cheaper():
    known = unseen()
    known.scanned_by[:1000] = 0
    assert np.mean(look(known) >= 1000) > 0.6


def test_a_few_leads_do_not_leave_a_strategy_without_choice():
    known = unseen()
    known.scanned_by[:20], known.scan.response[:20] = 1, 0.5
    assert len(look(known, picks=128)) >= 512


def test_the_rest_is_scanned_evenly_over_the_pool():
    known = unseen()
    while known.fresh.mean() < 0.2:
        known.fresh[between_rankings(known, COSTS, wanted=ALL, allowance=1)] = True
    assert known.fresh.reshape(4, -1).mean(axis=1).min() > 0.04


def test_tiles_that_cannot_be_picked_come_last():
    others = np.arange(TILES) >= 200
    assert look(unseen(), others=others, is_trained=False)[:200].tolist() == list(range(200))


@given(st.integers(0, 99), st.integers(1, 1500), st.floats(0, 1), st.sampled_from([1e-5, 0.01, 3]))
def test_there_is_always_enough_to_pick_from_and_nothing_stale_is_picked(seed, picks, seen, cost):
    known, rng = scanned_by_the_model_before(seed), np.random.default_rng(seed)
    never, labelled = rng.random(TILES) > seen, rng.random(TILES) < 0.02
    known.scanned_by[never], known.scan.response[never] = -1, 0
    rows = look(known, labelled=labelled, picks=picks, costs=cost * rng.uniform(0.1, 1, TILES))
    known.fresh[rows] = True
    pool = known.pool(~labelled, labelled, batch=picks, scanned_only=True)
    chosen = [pick.index for pick in rank("bald", replace(pool, has_model=True), count=picks, seed=0)]
    assert len(chosen) == picks
    assert known.fresh[chosen].all()
    assert not len(np.intersect1d(look(known, labelled=labelled), rows))


def test_a_shortlist_is_a_share_of_the_whole_pool_though_only_its_leads_were_scanned():
    known = scanned_by_the_model_before()
    known.fresh[:1000] = True
    pool = known.pool(ALL, NONE, batch=8, scanned_only=True)
    assert (pool.share(0.05), pool.share(0.2)) == (200, 500)


def test_workers_share_the_rest_with_little_overlap_and_each_could_finish_alone():
    for workers, present in ((1, [0]), (3, [0, 1, 2]), (3, [2])):
        known, scanned = unseen(), 0
        while not known.fresh.all():
            at_once = [
                between_rankings(known, COSTS, wanted=ALL, allowance=1, part=part, parts=workers)
                for part in present
            ]
            known.fresh[np.concatenate(at_once)] = True
            scanned += sum(map(len, at_once))
        assert TILES <= scanned < 1.2 * TILES


def test_cells_never_span_two_scenes():
    windows = np.array([(0, 0, 8, 8), (8, 8, 8, 8), (CELL, 0, 8, 8), (0, 0, 8, 8)])
    assert number_cells(np.array([0, 0, 0, 1]), windows).tolist() == [0, 0, 1, 2]
