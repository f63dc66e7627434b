"""One fault of each kind. `scripts/faults` runs a hundred."""

import pytest

from tests.faults.ordeal import SETUPS, run


@pytest.mark.timeout(900)
@pytest.mark.parametrize("setup", SETUPS)
def test_nothing_is_lost_doubled_or_stuck_through_each_kind_of_fault(setup, tmp_path):
    outcome = run(setup, tmp_path, job_silence_seconds=6)

    # How soon work resumes depends on the machine, and is left to the long run.
    assert [one for one in outcome.violations if "resumed only" not in one] == [], outcome
    assert outcome.counts["jobs that took more than one attempt"] >= 3, outcome
