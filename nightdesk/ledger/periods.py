"""The time that each day covers, and which issue took each turn, so that a turn belongs to exactly one.

A day's period is fixed once, whatever becomes of the settings. A day is open to late turns if its own turns
are on record. One that format 1 wrote is not.
"""

from collections.abc import Collection, Mapping, Set
from datetime import date, datetime, timedelta

from handoff.day import ONE_DAY, Window
from handoff.records.harvest import Period
from nightdesk.ledger import Ledger

NEARBY = timedelta(days=3)
"""How far a change of zone can move a turn whose transcript gives only local time."""


def _select(ledger: Ledger, where: str, *values: date) -> list[Period]:
    rows = ledger.execute(f'SELECT day, start, "end" FROM periods WHERE {where} ORDER BY day', values)
    return [Period(**row) for row in rows]


def fix(ledger: Ledger, by_settings: Window) -> Period:
    """It meets the periods of the days on either side, and overlaps no other."""
    day, start, end = by_settings.day, by_settings.start, by_settings.end
    with ledger.transaction():
        nearby = _select(ledger, "day BETWEEN ? AND ?", day - NEARBY, day + NEARBY)
        for other in nearby:
            if other.day == day:
                return other
            if other.day < day:
                start = other.end if other.day == day - ONE_DAY else max(start, other.end)
            else:
                end = other.start if other.day == day + ONE_DAY else min(end, other.start)
        period = Period(day=day, start=start, end=max(start, end))
        ledger.change("INSERT INTO periods VALUES (?, ?, ?, 0)", day, period.start, period.end)
        return period


def has_ended(ledger: Ledger, day: date, moment: datetime) -> bool:
    return bool(_select(ledger, 'day = ? AND "end" <= ?', day, moment))


def open_between(ledger: Ledger, first: datetime, last: datetime) -> list[Period]:
    where = 'start >= ? AND "end" <= ? AND day IN (SELECT day FROM turns_taken WHERE day = issue)'
    return _select(ledger, where, first, last)


def mark_late(ledger: Ledger, day: date) -> bool:
    """False if it was marked already."""
    query = "UPDATE periods SET has_late_turns = 1 WHERE day = ? AND NOT has_late_turns"
    return bool(ledger.change(query, day))


def late_for(ledger: Ledger, issue: date) -> list[Period]:
    """The earlier days with turns that no issue has taken, or that this one took when it was last written."""
    where = "day < ?1 AND (has_late_turns OR day IN (SELECT day FROM turns_taken WHERE issue = ?1))"
    return _select(ledger, where, issue)


def carried(ledger: Ledger) -> list[tuple[str, str]]:
    """Each unpublished issue that holds turns of an earlier day, with that day."""
    rows = "turns_taken JOIN issues ON slug = issue WHERE state = 'written' AND day < issue"
    return [(issue, day) for issue, day in ledger.execute(f"SELECT issue, day FROM {rows}")]


def taken(ledger: Ledger, days: Collection[date], except_by: date | None = None) -> frozenset[str]:
    """The hashes of the turns, in or near these days, that an issue has taken."""
    query = "SELECT hashes FROM turns_taken WHERE day BETWEEN ? AND ? AND issue IS NOT ?"
    rows = ledger.column(query, min(days) - NEARBY, max(days) + NEARBY, except_by)
    return frozenset(each for hashes in rows for each in hashes.split())


def take(ledger: Ledger, issue: date, turns: Mapping[date, Set[str]]) -> None:
    """These, by day, replace whatever the issue took before."""
    with ledger.transaction():
        ledger.change("DELETE FROM turns_taken WHERE issue = ?", issue)
        for day, hashes in turns.items():
            ledger.insert("turns_taken", day=day, issue=issue, hashes=" ".join(sorted(hashes)))
            ledger.update("periods", {"day": day}, has_late_turns=False)


def files_seen(ledger: Ledger) -> set[str]:
    return set(ledger.column("SELECT fingerprint FROM files_seen"))


def set_files_seen(ledger: Ledger, fingerprints: Set[str]) -> None:
    with ledger.transaction():
        before = files_seen(ledger)
        ledger.executemany("DELETE FROM files_seen WHERE fingerprint = ?", zip(before - fingerprints))
        ledger.executemany("INSERT INTO files_seen VALUES (?)", zip(fingerprints - before))
