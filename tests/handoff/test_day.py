from datetime import UTC, date, datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.day import day_of, window


@pytest.mark.parametrize(
    ("day", "starts", "start", "hours"),
    [
        (date(2026, 1, 10), time(4), "2026-01-10T03:00Z", 24),
        (date(2026, 3, 28), time(4), "2026-03-28T03:00Z", 23),
        (date(2026, 10, 24), time(4), "2026-10-24T02:00Z", 25),
        (date(2026, 3, 29), time(2, 30), "2026-03-29T01:30Z", 23),  # 02:30 is skipped.
        (date(2026, 10, 25), time(2, 30), "2026-10-25T00:30Z", 25),  # 02:30 comes twice.
    ],
)
def test_a_day_follows_the_clock_across_changes(day, starts, start, hours):
    found = window(day, "Europe/Berlin", starts)
    assert (found.start, found.end - found.start) == (datetime.fromisoformat(start), timedelta(hours=hours))
    assert found.start in found
    assert found.end not in found


@given(
    st.sampled_from(["2026-03-29T01:00Z", "2026-10-25T01:00Z", "2026-09-06T04:00Z", "2011-12-30T10:00Z"]),
    st.integers(-1500, 1500),
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Pacific/Apia", "Australia/Lord_Howe"]),
    st.sampled_from([time(0), time(2, 30), time(4), time(23, 30)]),
)
def test_every_moment_is_in_exactly_one_day(change, minutes, zone, starts):
    moment = datetime.fromisoformat(change).astimezone(UTC) + timedelta(minutes=minutes)
    day = day_of(moment, zone, starts)
    assert [step for step in (-1, 0, 1) if moment in window(day + timedelta(step), zone, starts)] == [0]
