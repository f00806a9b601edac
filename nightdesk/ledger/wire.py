"""What the wire has seen, pitched and drafted. A finished article lives on in `issues`."""

import sqlite3
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from pydantic import Json

from handoff import record
from handoff.record import Part
from handoff.records.wire import ArticleFile, FeedReport, Pitch
from handoff.records.writing import Draft
from nightdesk.ledger import Ledger, lifecycle, now, spend

PURPOSE = "wire"
"""What its model calls are booked under."""
NEWS_FOR = timedelta(days=7)
COVERED_FOR = timedelta(days=30)
MAX_REPORTS = 20_000
KEPT_REPORTS = "wire_reports WHERE report IS NOT NULL"

DayState = Literal["collected", "edited", "ended"]
NEXT_DAY: dict[DayState, set[DayState]] = {
    "collected": {"edited", "ended"},
    "edited": {"ended"},
    "ended": set(),
}
DayOutcome = Literal["drafted", "no draft", "no pitch", "no news", "no story", "no fit"]

State = Literal["skipped", "open", "dropped", "blocked", "drafted"]
"""Of a beat's answer. It begins as one of the first three."""
NEXT: dict[State, set[State]] = {
    "open": {"dropped", "blocked", "drafted"},
    **{state: set() for state in ("skipped", "dropped", "blocked", "drafted")},
}
Cause = Literal["nothing pitched", "unknown source", "out of scope", "no ruling", "stale", "unreadable"]

WORDS: dict[DayOutcome | Cause, str] = {
    "drafted": "an article was drafted",
    "no draft": "no draft passed",
    "no pitch": "no pitch was made and accepted",
    "no news": "the sources have nothing new",
    "no story": "what is new is covered already, or has only one source that is not primary",
    "no fit": "no story fits a beat's scope and can be printed",
    "nothing pitched": "the beat pitched nothing",
    "unknown source": "its source is not in the packet",
    "out of scope": "the editor found it out of scope",
    "no ruling": "the editor did not rule on it",
    "stale": "its story is covered or old, or its beat is gone",
    "unreadable": "too few of its sources could be read",
}


class WireDay(Part):
    day: date
    started: datetime
    packet: str
    events: int
    clusters: int
    state: DayState
    outcome: DayOutcome | None


class PitchRow(Part):
    id: int
    day: date
    beat: str
    state: State
    changed: datetime
    reason: Cause | None
    detail: str
    """Why a gate or the reviewers blocked it. It is only shown."""
    remark: str
    """In the model's words."""
    pitch: Json[Pitch] | None
    rank: int | None
    tried: date | None
    draft: Json[Draft] | None
    drafts: int

    @property
    def open_pitch(self) -> Pitch:
        assert self.pitch, "an open pitch keeps its text"
        return self.pitch

    @property
    def why(self) -> str:
        return WORDS[self.reason] if self.reason else self.detail


class Funnel(NamedTuple):
    events: int
    clusters: int
    pitches: int
    blocked: int
    drafted: int
    cost: float
    """In dollars."""


def funnel(ledger: Ledger, since: datetime) -> Funnel:
    days = "FROM wire_days WHERE started >= ?"
    return Funnel(
        events=int(ledger.value(f"SELECT total(events) {days}", since)),
        clusters=int(ledger.value(f"SELECT total(clusters) {days}", since)),
        pitches=ledger.count(f"wire_pitches WHERE state != 'skipped' AND day IN (SELECT day {days})", since),
        blocked=ledger.count("wire_pitches WHERE state = 'blocked' AND changed >= ?", since),
        drafted=ledger.count("wire_articles WHERE drafted >= ?", since),
        cost=spend.since(ledger, since, PURPOSE).dollars,
    )


# Days


def find_day(ledger: Ledger, day: date) -> WireDay | None:
    row = ledger.execute("SELECT * FROM wire_days WHERE day = ?", (day,)).fetchone()
    return WireDay(**row) if row else None


def begin_day(ledger: Ledger, day: date, packet: str, events: int) -> None:
    ledger.insert("wire_days", day=day, started=now(), packet=packet, events=events)


def set_clusters(ledger: Ledger, day: date, clusters: int) -> None:
    ledger.execute("UPDATE wire_days SET clusters = ? WHERE day = ?", (clusters, day))


def move_day(ledger: Ledger, day: date, to: DayState, outcome: DayOutcome | None = None) -> None:
    lifecycle.move(ledger, "wire_days", {"day": day}, NEXT_DAY, to, outcome=outcome)


def notes_since(ledger: Ledger, since: datetime) -> list[sqlite3.Row]:
    """What the audit record says of sources and stories."""
    return ledger.execute(
        "SELECT at, subject, detail FROM events JOIN runs ON runs.id = run"
        " WHERE lane = 'wire' AND at >= ? AND kind IN ('skipped', 'refused')"
        " AND subject NOT LIKE 'beat %' ORDER BY events.id",
        (since,),
    ).fetchall()


# Reports


def remember(ledger: Ledger, day: date, report: FeedReport) -> bool:
    """Says whether it is new. A link that was known only at second hand is new from a primary source."""
    statement = """INSERT INTO wire_reports (key, day, at, report) VALUES (?, ?, ?, ?)
        ON CONFLICT (key) DO UPDATE SET day = excluded.day, report = excluded.report
        WHERE json_extract(excluded.report, '$.primary') > json_extract(report, '$.primary')"""
    return bool(ledger.change(statement, report.key, day, report.at, report.model_dump_json()))


def expire(ledger: Ledger) -> None:
    """Only the key of an old report is kept, so that it is never news again."""
    news, covered = now() - NEWS_FOR, now() - COVERED_FOR
    too_old = "report IS NOT NULL AND at < iif(article IS NULL, ?, ?)"
    ledger.change(f"UPDATE wire_reports SET report = NULL WHERE {too_old}", news, covered)
    ledger.change(f"DELETE FROM wire_offers WHERE key NOT IN (SELECT key FROM {KEPT_REPORTS})")
    erased = "pitch = NULL, draft = NULL, remark = ''"
    ledger.change(f"UPDATE wire_pitches SET {erased} WHERE state != 'open' AND changed < ?", covered)


def reports(ledger: Ledger) -> list[sqlite3.Row]:
    query = f"SELECT * FROM {KEPT_REPORTS} ORDER BY article IS NULL, at DESC LIMIT {MAX_REPORTS}"
    return ledger.execute(query).fetchall()


def offers(ledger: Ledger) -> dict[tuple[str, str], bool]:
    """By a report's key and a beat that has seen it: true unless it only lost to a better story."""
    return {(key, beat): bool(settled) for key, beat, settled in ledger.execute("SELECT * FROM wire_offers")}


def offer(ledger: Ledger, beat: str, keys: Iterable[str], settled: bool = True) -> None:
    ledger.executemany("REPLACE INTO wire_offers VALUES (?, ?, ?)", [(key, beat, settled) for key in keys])


# Pitches


def answer(ledger: Ledger, day: date, beat: str, state: State, reason: Cause | None, **said: object) -> None:
    ledger.insert("wire_pitches", day=day, beat=beat, state=state, changed=now(), reason=reason, **said)


def beats_asked(ledger: Ledger, day: date) -> set[str]:
    return set(ledger.column("SELECT beat FROM wire_pitches WHERE day = ?", day))


def open_pitches(ledger: Ledger) -> list[PitchRow]:
    """Best first, once the editor has ranked them."""
    rows = ledger.execute("SELECT * FROM wire_pitches WHERE state = 'open' ORDER BY rank, id")
    return [PitchRow(**row) for row in rows]


def answers_since(ledger: Ledger, since: datetime) -> list[PitchRow]:
    query = "SELECT * FROM wire_pitches WHERE changed >= ? OR state = 'open' ORDER BY id"
    return [PitchRow(**row) for row in ledger.execute(query, (since,))]


def note_pitch(ledger: Ledger, number: int, **columns: object) -> None:
    ledger.update("wire_pitches", {"id": number}, **columns)


def keep_draft(ledger: Ledger, number: int, draft: Draft) -> None:
    query = "UPDATE wire_pitches SET draft = ?, drafts = drafts + 1 WHERE id = ?"
    ledger.execute(query, (record.encode(draft), number))


def count_tried(ledger: Ledger, day: date) -> int:
    return ledger.count("wire_pitches WHERE tried = ?", day)


def close(ledger: Ledger, number: int, to: State, reason: Cause | None = None, **columns: str) -> None:
    values = {"changed": now(), "reason": reason, "detail": "", **columns}
    lifecycle.move(ledger, "wire_pitches", {"id": number}, NEXT, to, **values)


# Articles


def add_article(ledger: Ledger, slug: str, keys: Iterable[str], flags: Iterable[str]) -> None:
    ledger.insert("wire_articles", slug=slug, drafted=now(), flags="\n".join(flags))
    query = "UPDATE wire_reports SET article = ? WHERE key = ? AND article IS NULL"
    ledger.executemany(query, [(slug, key) for key in keys])


def flags(ledger: Ledger, slug: str) -> str:
    """What the reviewers took for interpretation, in their words."""
    return ledger.value("SELECT flags FROM wire_articles WHERE slug = ?", slug) or ""


def document(ledger: Ledger, slug: str) -> ArticleFile | None:
    query = "SELECT document, document_sha256 FROM wire_articles WHERE slug = ? AND document IS NOT NULL"
    row = ledger.execute(query, (slug,)).fetchone()
    return record.decode(ArticleFile, *row) if row else None


def keep_document(ledger: Ledger, slug: str, kept: ArticleFile) -> None:
    data = record.encode(kept)
    ledger.update("wire_articles", {"slug": slug}, document=data, document_sha256=record.sha256(data))


def to_close(ledger: Ledger) -> list[str]:
    """The killed or refused articles that may have reached the site repository."""
    query = """SELECT slug FROM wire_articles JOIN issues USING (slug)
               WHERE state IN ('killed', 'refused') AND document NOT NULL AND NOT closed ORDER BY slug"""
    return ledger.column(query)


def set_closed(ledger: Ledger, slug: str) -> None:
    ledger.execute("UPDATE wire_articles SET closed = 1 WHERE slug = ?", (slug,))
