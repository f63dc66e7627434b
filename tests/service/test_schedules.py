"""In Paris, the clocks of 2027 skip 02:00 to 03:00 on 28 March and repeat it on 31 October."""

from datetime import datetime

import pytest

from tilewise.projects.schedules import next_run


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("30 2 * * *", "03-26 12:00", ["03-27 01:30", "03-28 01:00", "03-29 00:30"]),
        ("30 2 * * *", "10-29 12:00", ["10-30 00:30", "10-31 00:30", "11-01 01:30"]),
        ("30 2 * * *", "10-31 01:10", ["11-01 01:30"]),
        ("0 * * * *", "10-30 23:30", ["10-31 00:00", "10-31 01:00", "10-31 02:00"]),
    ],
    ids=["skipped hour", "repeated hour", "back up during the repeat", "hourly"],
)
def test_each_slot_runs_once_when_the_clocks_change(cron, after, expected):
    moment, runs = datetime.fromisoformat(f"2027-{after}Z"), []
    for _ in expected:
        moment = next_run(cron, "Europe/Paris", after=moment)
        runs.append(f"{moment:%m-%d %H:%M}")

    assert runs == expected
