"""Which days have ended, and which of them are still to be written up."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from handoff.day import ONE_DAY, day_of, window
from handoff.errors import Later
from handoff.records.harvest import Period
from nightdesk.core.desk import Desk
from nightdesk.core.settings import WEEKDAYS
from nightdesk.ledger import desk_state, digests, issues, now, periods

CATCH_UP_DAYS = 31
DAYS_BEFORE_SLEEP = 3
"""After a long gap, the last work is usually at its start: the machine was shut before that night's run."""
GRACE = timedelta(minutes=10)
"""How long after a day's end a timer writes it up."""


def local(desk: Desk, moment: datetime | None = None) -> datetime:
    """A moment, or now, on the owner's clock."""
    return (moment or now()).astimezone(ZoneInfo(desk.settings.day.timezone))


def last_finished(desk: Desk) -> date:
    """A day that has ended stays so when the owner moves west, or starts their days later."""
    day = day_of(now(), desk.settings.day.timezone, desk.settings.day.starts)
    while periods.has_ended(desk.ledger, day, now()):
        day += ONE_DAY
    return day - ONE_DAY


def period(desk: Desk, day: date) -> Period:
    """For a day that has ended. The first call fixes it."""
    return periods.fix(desk.ledger, window(day, desk.settings.day.timezone, desk.settings.day.starts))


def ended(desk: Desk, slug: str) -> datetime:
    return window(date.fromisoformat(slug[:10]), desk.settings.day.timezone, desk.settings.day.starts).end


def is_due(desk: Desk) -> bool:
    """True once a day, however often a timer asks: the reply lane finishes what that one run began."""
    latest, written = last_finished(desk), desk_state.read(desk.ledger).written_through
    return written != latest and now() >= ended(desk, str(latest)) + GRACE


def due(desk: Desk, latest: date) -> tuple[list[date], list[date]]:
    """The days to write, and those that a long gap leaves out. A home's first night has only `latest`."""
    through = desk_state.read(desk.ledger).written_through or latest
    if through > latest and (newest := issues.newest_day(desk.ledger)):  # The clock is or was wrong.
        if newest > latest:
            raise Later(f"by the clock, {latest} has just ended, but {newest} is written: check the clock")
        through = newest
    missed = [latest - timedelta(days=back) for back in reversed(range(max((latest - through).days, 1)))]
    left_out = missed[DAYS_BEFORE_SLEEP:-CATCH_UP_DAYS]
    return sorted(set(missed) - set(left_out)), left_out


def next_digest(desk: Desk) -> date | None:
    """None while no issue waits for one. It is in the past if the machine slept through mail.weekday."""
    if not (waiting := digests.owed_issues(desk.ledger)):
        return None
    today = last_finished(desk) + ONE_DAY
    last = today - timedelta(days=(today.weekday() - WEEKDAYS.index(desk.settings.mail.weekday)) % 7)
    is_due = min(waiting.values()) < ended(desk, str(last)) and not digests.has_begun(desk.ledger, last)
    return last if is_due else last + timedelta(weeks=1)
