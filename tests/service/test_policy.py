"""The round policy's promises, for any situation at all."""

from dataclasses import replace
from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from tilewise.loop import policy

small = st.integers(0, 12)
situations = st.builds(
    policy.Situation, budget=small, batch=st.integers(1, 12), spent=small, leased=small, round_labelled=small
)


@given(situations)
def test_nothing_is_leasable_past_the_budget_or_the_batch(now):
    if (more := policy.leasable(now)) > 0:
        assert now.spent + now.leased + more <= now.budget
        assert now.round_labelled + now.leased + more <= now.batch


@given(situations)
def test_the_reserve_feeds_at_most_half_of_a_round(now):
    if (more := policy.leasable(replace(now, round_ranked=False))) > 0:
        assert now.round_labelled + now.leased + more <= now.batch / 2


@given(situations)
def test_a_reached_target_hands_out_ranks_and_opens_nothing(now):
    now = replace(now, target_reached=True)
    assert policy.leasable(now) <= 0
    assert not policy.should_rank(now)
    assert not policy.should_open_round(now)


@given(situations)
def test_no_second_training_or_ranking_starts(now):
    assert not policy.should_train(replace(now, training=True))
    assert not policy.should_rank(replace(now, ranking=True))


@given(situations)
def test_an_open_round_with_work_left_is_never_stuck(now):
    idle = dict.fromkeys(
        [
            "ingesting",
            "importing",
            "training",
            "training_wanted",
            "ranking",
            "ranking_failed",
            "target_reached",
        ],
        False,
    )
    now = replace(
        now, **idle, round_open=True, leased=0, unleased_in_pool=True, budget=now.spent + 1 + now.budget
    )
    offers = policy.leasable(now) > 0 and now.unleased_in_queue
    assert offers or policy.should_rank(now) or policy.round_is_complete(now)


def test_every_state_is_explained():
    assert set(policy.EXPLANATIONS) == set(get_args(policy.State))
