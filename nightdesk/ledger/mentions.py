"""What the next email is to mention: a correction, or an issue that got no email of its own."""

from typing import NamedTuple

from nightdesk.ledger import Ledger, issues


class Item(NamedTuple):
    slug: str
    correction: int = 0
    """An amendment's id, or 0 for the issue itself."""


def add(ledger: Ledger, item: Item) -> None:
    ledger.execute("INSERT OR IGNORE INTO mentions VALUES (?, ?, NULL)", item)


def has(ledger: Ledger, item: Item) -> bool:
    return ledger.has("mentions WHERE slug = ? AND correction = ?", *item)


def waiting(ledger: Ledger) -> list[Item]:
    """Also those of an email that was killed before anybody got it."""
    rows = ledger.execute(
        "SELECT slug, correction FROM mentions WHERE mailing IS NULL OR ("
        " mailing IN (SELECT 'issue:' || slug FROM issues WHERE state IN ('withdrawing', 'killed'))"
        " AND NOT EXISTS (SELECT 1 FROM deliveries WHERE mailing = mentions.mailing AND state = 'sent'))"
    ).fetchall()
    return [Item(*row) for row in rows if issues.state(ledger, row[0]) in issues.PUBLISHED]


def put_in(ledger: Ledger, item: Item, mailing: str) -> None:
    ledger.change("REPLACE INTO mentions VALUES (?, ?, ?)", *item, mailing)


def of(ledger: Ledger, mailing: str) -> list[Item]:
    query = "SELECT slug, correction FROM mentions WHERE mailing = ?"
    return [Item(*row) for row in ledger.execute(query, (mailing,))]
