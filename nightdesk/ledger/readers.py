"""The list, in lower case. A subscribed reader gets issues; one who is also vetted gets answers."""

import sqlite3
from typing import Literal

from nightdesk.ledger import Ledger, stamp

State = Literal["subscribed", "unsubscribed", "suppressed"]


def find(ledger: Ledger, address: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = ledger.execute("SELECT * FROM readers WHERE address = ?", (address,)).fetchone()
    return row


def everyone(ledger: Ledger) -> list[sqlite3.Row]:
    return ledger.execute("SELECT * FROM readers ORDER BY address").fetchall()


def subscribers(ledger: Ledger) -> list[str]:
    return [row[0] for row in ledger.execute("SELECT address FROM readers WHERE state = 'subscribed'")]


def is_subscribed(ledger: Ledger, address: str) -> bool:
    row = find(ledger, address)
    return row is not None and row["state"] == "subscribed"


def is_vetted(ledger: Ledger, address: str) -> bool:
    row = find(ledger, address)
    return row is not None and row["state"] == "subscribed" and bool(row["vetted"])


def put(ledger: Ledger, address: str, state: State, reason: str) -> None:
    ledger.execute(
        "INSERT INTO readers (address, state, reason, changed) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET state = excluded.state, reason = excluded.reason, changed = excluded.changed"
        " WHERE state != excluded.state",
        (address, state, reason, stamp()),
    )


def unsubscribe(ledger: Ledger, address: str, reason: str) -> None:
    if is_subscribed(ledger, address):
        put(ledger, address, "unsubscribed", reason)


def suppress(ledger: Ledger, address: str, reason: str) -> None:
    if is_subscribed(ledger, address):
        put(ledger, address, "suppressed", reason)


def vet(ledger: Ledger, address: str, vetted: bool = True) -> None:
    ledger.execute("UPDATE readers SET vetted = ? WHERE address = ?", (vetted, address))
