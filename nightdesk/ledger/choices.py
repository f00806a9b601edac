"""What the model chose, so that it reads nothing twice, and the words that the owner struck."""

from collections.abc import Collection

from handoff import record
from handoff.record import R, Record
from handoff.records.facts import Fact, Facts
from nightdesk.ledger import Ledger

STRUCK_KEPT = 500
"""How many of the latest struck facts each day is held against."""


def find(ledger: Ledger, kind: type[R], key: str) -> R | None:
    stored = ledger.value("SELECT choice FROM choices WHERE key = ?", key)
    return record.decode(kind, stored) if stored else None


def store(ledger: Ledger, key: str, choice: Record) -> None:
    ledger.change("REPLACE INTO choices VALUES (?, ?)", key, record.encode(choice))


def keep_struck(ledger: Ledger, facts: Facts, struck: Collection[str]) -> None:
    """An id names one span. Its words are kept, so that they cannot return in another."""
    for name in struck:
        if own := tuple(fact for fact in facts.facts if name in (fact.id, fact.thread)):
            words = record.encode(facts.model_copy(update={"threads": (), "facts": own}))
            ledger.change("INSERT OR IGNORE INTO struck_words VALUES (?, ?, ?)", name, facts.day, words)


def struck_words(ledger: Ledger) -> tuple[Fact, ...]:
    rows = ledger.execute("SELECT record FROM struck_words ORDER BY day DESC LIMIT ?", (STRUCK_KEPT,))
    return tuple(fact for row in rows for fact in record.decode(Facts, row[0]).facts)


def has_lost_strikes(ledger: Ledger, day: str) -> bool:
    """Whether something was struck from this day whose words are not known, as in a format 1 home."""
    return ledger.has("struck WHERE day = ? AND fact NOT IN (SELECT fact FROM struck_words)", day)
