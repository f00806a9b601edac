"""The list, in lower case. A subscribed reader gets issues; one who is also vetted gets answers."""

import re
import sqlite3
from typing import Literal

from nightdesk.ledger import Ledger, stamp

State = Literal["subscribed", "unsubscribed", "suppressed"]

ADDRESS = re.compile(r"[\w!#$%&'*+/=?^`{|}~.-]{1,64}@(?:[^\W_][\w-]{0,62}\.){1,8}[^\W_][\w-]{1,62}")


def normal(text: str) -> str | None:
    """An address as the list spells it, or None if it is not one."""
    address = text.strip().lower()
    return address if ADDRESS.fullmatch(address) and len(address) <= 254 else None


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


def take_over(ledger: Ledger, address: str, state: State, vetted: bool) -> str:
    """Merge in a reader from another list, where leaving either list wins. Says what became of them."""
    known = find(ledger, address)
    if known and state == "subscribed":
        return (
            "subscribed already" if known["state"] == state else "kept off the list, since they left it here"
        )
    put(ledger, address, state, "imported")
    if vetted and not known:
        vet(ledger, address)
    return state


def unsubscribe(ledger: Ledger, address: str, reason: str) -> None:
    if is_subscribed(ledger, address):
        put(ledger, address, "unsubscribed", reason)


def suppress(ledger: Ledger, address: str, reason: str) -> None:
    if is_subscribed(ledger, address):
        put(ledger, address, "suppressed", reason)


def vet(ledger: Ledger, address: str, vetted: bool = True) -> None:
    ledger.execute("UPDATE readers SET vetted = ? WHERE address = ?", (vetted, address))
