"""Approval tokens. Only their hashes are stored, and the first to be used spends all those of its notice."""

import secrets
import sqlite3
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from handoff.record import sha256
from nightdesk import ledger as clock
from nightdesk.ledger import Ledger, notices, stamp
from nightdesk.ledger.notices import Channel

Denial = Literal["unknown", "used", "revoked", "expired", "not offered"]

CLOCK_SLACK = timedelta(minutes=10)


class Redeemed(NamedTuple):
    subject: str
    bound: str


def mint(ledger: Ledger, notice: int, channel: Channel, actions: Iterable[str]) -> str:
    token = secrets.token_hex(16)
    row = (sha256(token), notice, channel, " ".join(actions), stamp())
    ledger.change("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", *row)
    return token


def find(ledger: Ledger, token: str, channel: Channel) -> sqlite3.Row | None:
    """A token, with its notice's `subject`, `bound` and `state`."""
    rows = "tokens JOIN notices ON id = tokens.notice WHERE sha256 = ? AND channel = ?"
    found = ledger.execute(f"SELECT tokens.*, subject, bound, state FROM {rows}", (sha256(token), channel))
    return next(iter(found.fetchall()), None)


def subject(ledger: Ledger, token: str, channel: Channel) -> str | None:
    """What a token is about, whether or not it can still be redeemed."""
    return row["subject"] if (row := find(ledger, token, channel)) else None


def redeem(ledger: Ledger, token: str, action: str, channel: Channel, life: timedelta) -> Redeemed | Denial:
    with ledger.transaction():
        row = find(ledger, token, channel)
        if row is None:
            return "unknown"
        if row["state"] != "open":
            return "used" if row["state"] == "used" else "revoked"
        # A clock that jumps back must not lengthen a token's life.
        if not -CLOCK_SLACK <= clock.now() - datetime.fromisoformat(row["minted"]) < life:
            return "expired"
        if action not in row["actions"].split():
            return "not offered"
        notices.close(ledger, row["notice"], "used")
        return Redeemed(row["subject"], row["bound"])


def discard(ledger: Ledger, notice: int, channel: Channel) -> None:
    ledger.change("DELETE FROM tokens WHERE notice = ? AND channel = ?", notice, channel)


def discard_all(ledger: Ledger, channel: Channel) -> int:
    return ledger.change("DELETE FROM tokens WHERE channel = ?", channel)


def any_since(ledger: Ledger, channel: Channel, moment: datetime) -> bool:
    return ledger.has("tokens WHERE channel = ? AND minted > ?", channel, moment)
