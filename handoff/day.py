"""The working day: from one clock time in the owner's zone to the same time on the next date."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Window:
    day: date
    timezone: str
    start: datetime
    """In UTC, as is `end`, which is the first moment of the next day."""
    end: datetime

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment < self.end


def window(day: date, timezone: str, starts: time) -> Window:
    return Window(day, timezone, _start(day, timezone, starts), _start(day + ONE_DAY, timezone, starts))


def day_of(moment: datetime, timezone: str, starts: time) -> date:
    """The day whose window holds an aware `moment`."""
    day = moment.astimezone(ZoneInfo(timezone)).date() + ONE_DAY
    while moment < _start(day, timezone, starts):
        day -= ONE_DAY
    return day


def _start(day: date, timezone: str, starts: time) -> datetime:
    # RFC 5545 3.3.5: a repeated time means the first one, and a skipped time keeps the offset before the gap.
    return datetime.combine(day, starts, ZoneInfo(timezone)).astimezone(UTC)
